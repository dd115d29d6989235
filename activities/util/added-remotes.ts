const NOTE = /^# goal added the remote (\S+) at (\S+)$/gm;

/** A comment for a git config. It marks a remote that a goal added, so that the guard keeps the user's credentials from it. */
export function addedRemoteNote(name: string): string {
  return `# goal added the remote ${name} at ${new Date().toISOString()}\n`;
}

/** `since` is in epoch ms. */
export function remotesAddedSince(config: string, since: number): string[] {
  return [...config.matchAll(NOTE)].flatMap(([, name = '', at = '']) => (Date.parse(at) >= since ? name : []));
}
