import { execa } from 'execa';
import { SYSTEM_PATH } from './programs.js';
import { UserError } from './user-error.js';

/** The system's own tools, which follow no symlink that a goal left in its private /tmp. */
export const system = execa({
  env: { PATH: SYSTEM_PATH },
  extendEnv: false,
  reject: false,
});

/** `rm` is several times quicker than Node at this, and does not hold up the event loop. */
export async function removeTree(path: string): Promise<void> {
  if (!(await system('rm', ['-rf', '--', path])).failed) return;
  // Some tools leave read-only folders behind.
  await system('chmod', ['-R', 'u+rwX', path]);
  const { failed, stderr } = await system('rm', ['-rf', '--', path]);
  if (failed) throw new UserError(`${path} could not be removed: ${stderr.split('\n')[0]}`);
}
