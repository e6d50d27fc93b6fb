// Reads a Seatbelt profile and answers as macOS is known to: the last rule that matches decides,
// and the rules for one operation come before those for its family.

const TOKEN = /[()]|#"[^"]*"|"(?:[^"\\]|\\[^])*"|[^\s()"]+|"/g

function parse(text) {
  const open = [[]]
  for (const [token] of text.matchAll(TOKEN)) {
    if (token === '"') throw new Error('A string does not end.')
    if (token === '(') open.push([])
    else if (token === ')') open.at(-2).push(open.pop())
    else if (token.startsWith('#"')) open.at(-1).push(token.slice(2, -1))
    else open.at(-1).push(token[0] === '"' ? token.slice(1, -1).replace(/\\([^])/g, '$1') : token)
  }
  if (open.length !== 1) throw new Error('A bracket does not close.')
  return open[0]
}

/** `deny default` does not cover these. */
const OPEN_BY_DEFAULT = /^(process-info|file-link|file-clone|system-fcntl)/

export function readProfile(text, parameters = {}) {
  const rules = parse(text)
    .filter(([action]) => action !== 'version')
    .map(([action, ...rest]) => ({
      action,
      operations: rest.filter((each) => typeof each === 'string'),
      filters: rest.filter((each) => typeof each !== 'string'),
    }))

  function matches([kind, ...words], asked) {
    const value = words[0][0] === 'param' ? parameters[words[0][1]] : words[0]
    const { path, name, port, host } = asked
    const isAddress = (address) => [`${host}:${port}`, `${host}:*`, '*:*'].includes(address)
    const tests = {
      'require-all': () => words.every((each) => matches(each, asked)),
      literal: () => path === value,
      subpath: () => path === value || path?.startsWith(`${value}/`),
      regex: () => path !== undefined && new RegExp(value).test(path),
      local: () => (value === 'ip' ? port && isAddress(words[1]) : matches(words[1], asked)),
      remote: () => tests.local(),
      'sysctl-name-prefix': () => name?.startsWith(value),
    }
    return (tests[kind] ?? (() => (asked[kind] ?? name) === value))()
  }

  function allows(operation, what) {
    const asked = typeof what === 'string' ? { path: what } : what
    const family = `${operation.replace(/-[a-z]+$/, '')}*`
    const [rule] = [operation, family].flatMap(
      (name) =>
        rules.findLast(
          ({ operations, filters }) =>
            operations.includes(name) &&
            (filters.length === 0 || filters.some((filter) => matches(filter, asked))),
        ) ?? [],
    )
    return rule ? rule.action === 'allow' : OPEN_BY_DEFAULT.test(operation)
  }

  return { rules, allows }
}
