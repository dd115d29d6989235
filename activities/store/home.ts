import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Environment } from '../util/environment.js';

/** The real path of the state folder, which is created if need be. Each home has its own stack and its own goals. */
export function openHome(env: Environment = process.env): string {
  const home = resolve(env.GOAL_HOME || defaultHome(env));
  mkdirSync(home, { recursive: true, mode: 0o700 });
  return realpathSync.native(home);
}

/** Worktrees lie in the home, and many builds fail in a path with a space. But a home that 0.1.0 made on macOS stays. */
function defaultHome(env: Environment): string {
  const user = env.HOME || homedir();
  const earlier = join(user, 'Library/Application Support/goal');
  return existsSync(earlier) ? earlier : join(env.XDG_DATA_HOME || join(user, '.local/share'), 'goal');
}
