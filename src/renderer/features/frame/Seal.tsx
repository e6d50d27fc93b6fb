import seal from '../../../../build/icon.svg'

export const Seal = ({ size }: { size: number }) => (
  <img src={seal} alt="" width={size} height={size} draggable={false} />
)
