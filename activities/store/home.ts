import { mkdirSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import envPaths from 'env-paths';
import type { Environment } from '../util/environment.js';

/** The real path of the state folder, which is created if need be. Each home has its own stack and its own goals. */
export function openHome(env: Environment = process.env): string {
  const home = resolve(env.GOAL_HOME || envPaths('goal', { suffix: '' }).data);
  mkdirSync(home, { recursive: true, mode: 0o700 });
  return realpathSync(home);
}
