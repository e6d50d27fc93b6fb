export const environment = {
  withheld:
    'The command asks for your variable {{name}}, which the sandbox withholds because it looks like a credential.',
  inherited: {
    program: 'In this shell {{name}} is {{path}}, not the program that it usually is.',
    function: 'In this shell {{name}} is a function that an earlier command defined.',
    alias: 'In this shell {{name}} is an alias that an earlier command defined.',
    variables: 'Earlier commands changed {{names}}, which may change what this command does.',
  },
}
