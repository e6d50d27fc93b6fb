import { request } from '../../bridge.ts'
import { useFetch } from '../../use-fetch.ts'

/** Asked only once there is a key, since asking may make the system unlock its keyring. */
export function useLacksKeyring(hasKey: boolean): boolean {
  return useFetch(hasKey ? [] : null, () => request('providers:has-keyring')).value === false
}
