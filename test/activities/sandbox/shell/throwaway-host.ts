// Opens a throwaway shell as the given user, runs one command, prints its result and closes the shell.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { openThrowawayShell } from '../../../../activities/sandbox/shell/throwaway.js';

const { policy, command, uid } = JSON.parse(process.argv[2]);
if (uid !== undefined) {
  process.setgroups([]);
  process.setgid(uid);
  process.setuid(uid);
}
const { signal } = new AbortController();
const shell = await openThrowawayShell(policy, signal);
const result = await shell.run({ command, by: 'model', cwd: policy.cwd, outside: false, timeoutMs: 50_000, signal });
console.log(JSON.stringify({ ...result, isCopy: existsSync(join(policy.folder, 'copy')) }));
await shell.close();
