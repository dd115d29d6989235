/** The `host:` of `host:path`, as scp and rsync take it. */
export const ON_A_HOST = /^[^/]+:/;

/** The host in a URL, in `user@host:path`, or alone. */
export function hostOf(address: string): string {
  const [authority = ''] = address.replace(/^[\w+:.-]{1,30}:\/\//, '').split(/[/?#\\]/, 1);
  const host = authority.slice(authority.lastIndexOf('@') + 1);
  return /^\[[^\]]*\]|^::1$|^[^:]*/.exec(host)?.[0] ?? '';
}

/** An empty host is a local socket, or the `:3000` that httpie takes for localhost. */
export function isLocal(host: string): boolean {
  return /^(|localhost|[\w.-]+\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[?::1\]?|host\.docker\.internal)$/i.test(host);
}
