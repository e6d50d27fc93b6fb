/** The web page of the repository behind a remote's address, without any credentials in it. */
export function hostPageOf(address: string): URL | undefined {
  const url = URL.parse(address.replace(/^([^/:]{2,}):(?!\/\/)\/?/, 'ssh://$1/'))
  if (!url?.hostname || !/^(https?|ssh|git):$/.test(url.protocol)) return undefined
  const origin = url.protocol.startsWith('http') ? url.origin : `https://${url.hostname}`
  return URL.parse(origin + url.pathname.replace(/(\.git)?\/*$/, '')) ?? undefined
}

/** GitHub's form of address also serves Gitea, Forgejo and Gitee. */
export function pullRequestPage(home: URL, base: string, branch: string): string {
  const withQuery = (path: string, query: Record<string, string>) =>
    `${home.href}/${path}?${new URLSearchParams(query).toString()}`
  if (/gitlab|jihulab/.test(home.hostname)) {
    const query = { 'merge_request[source_branch]': branch, 'merge_request[target_branch]': base }
    return withQuery('-/merge_requests/new', query)
  }
  if (home.hostname === 'bitbucket.org')
    return withQuery('pull-requests/new', { source: branch, dest: base })
  const inPath = (name: string) => name.split('/').map(encodeURIComponent).join('/')
  return withQuery(`compare/${inPath(base)}...${inPath(branch)}`, { expand: '1' })
}
