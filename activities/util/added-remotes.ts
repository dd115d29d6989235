const NOTE = /^# goal added the remote (\S+) at (\S+)$/gm;

/** A comment for a git config. By it the guard knows a remote that a goal chose, and keeps the user's credentials from it. */
export function addedRemoteNote(name: string): string {
  return `# goal added the remote ${name} at ${new Date().toISOString()}\n`;
}

/** `since` is in epoch ms. */
export function remotesAddedSince(config: string, since: number): string[] {
  return [...config.matchAll(NOTE)].flatMap(([, name = '', at = '']) => (Date.parse(at) >= since ? name : []));
}
