import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { tempFolder } from './temp-folder.ts'

/** Node's clients, and only those, are kept from the ports that the profile closes. */
const CLOSE_PORTS = `
const { Socket } = require('node:net')
const { connect } = Socket.prototype
Socket.prototype.connect = function (...words) {
  const { port } = words.flat()[0]
  if (!process.env.__closed.split(' ').includes(String(port))) return connect.apply(this, words)
  throw new Error('connect EPERM 127.0.0.1:' + port)
}`

const PROGRAM = String.raw`#!/bin/bash
while [ "$1" = -D ]; do shift 2; done
profile=$2; shift 2
mounts=()
grep -q 'allow network-outbound (remote ip' "$profile" || mounts=(--unshare-net)
file_rule='^\((allow|deny) file-(read|write)\* file-(clone|link) \(subpath "(/private)?(.*)"\)\)$'
port_rule='^\(deny network-outbound \(remote ip "localhost:([0-9]+)'
export __closed= NODE_OPTIONS="--require $0.cjs"
while IFS= read -r line; do
  [[ $line =~ $port_rule ]] && __closed+=" @{BASH_REMATCH[1]}"
  [[ $line =~ $file_rule ]] || continue
  path=@{BASH_REMATCH[5]}
  case @{BASH_REMATCH[1]}:@{BASH_REMATCH[2]} in
    deny:read) [ -d "$path" ] && mounts+=(--tmpfs "$path") || mounts+=(--ro-bind /dev/null "$path") ;;
    allow:read) [ -L "$path" ] || mounts+=(--ro-bind-try "$path" "$path") ;;
    allow:write) mounts+=(--bind "$path" "$path") ;;
  esac
done <"$profile"
exec bwrap --ro-bind / / --dev-bind /dev /dev --bind /var/tmp /var/tmp "@{mounts[@]}" -- "$@"
`.replaceAll('@{', '${')

/**
 * A sandbox-exec for Linux. It enforces a profile's file rules with bubblewrap, and like Seatbelt
 * gives a process no paths, process numbers or loopback of its own.
 */
export function seatbeltStandIn() {
  const path = join(tempFolder({ 'sandbox-exec.cjs': CLOSE_PORTS }), 'sandbox-exec')
  writeFileSync(path, PROGRAM, { mode: 0o755 })
  return path
}
