import { rmSync } from 'node:fs';
import { execa } from 'execa';

/** The system's own tools, which follow no symlink that a goal left in its private /tmp. */
export const system = execa({
  env: { PATH: '/usr/bin:/bin:/run/current-system/sw/bin' },
  extendEnv: false,
  reject: false,
});

export async function removeTree(path: string): Promise<void> {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    // Some tools leave read-only folders behind.
    await system('chmod', ['-R', 'u+rwX', path]);
    rmSync(path, { recursive: true, force: true });
  }
}
