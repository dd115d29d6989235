import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import type { Environment } from '../../activities/util/environment.js';
import { findProgram } from '../../activities/util/programs.js';
import { UserError } from '../../activities/util/user-error.js';
import { supervisorArguments } from './launch.js';

/** What systemd and launchd each need in order to run one home's supervisor. */
export interface ServiceManager {
  readonly file: string;
  definition(): string;
  /** Gives the lines to tell the user. */
  enable(): string[];
  disable(): void;
}

export const serviceCommand = [process.execPath, ...supervisorArguments, '--service'];

export function serviceName(home: string): string {
  return `goal-${createHash('sha256').update(home).digest('hex').slice(0, 8)}`;
}

export function attempt(program: string, args: string[], env: Environment): { ok: boolean; output: string } {
  const path = findProgram(program, env.PATH);
  if (!path) return { ok: false, output: `${program} is not on PATH` };
  const { status, stdout, stderr, error } = spawnSync(path, args, { env, encoding: 'utf8', timeout: 30_000 });
  return { ok: status === 0, output: error?.message ?? (status === 0 ? stdout : stderr).trim() };
}

export function demand(program: string, args: string[], env: Environment): void {
  const { ok, output } = attempt(program, args, env);
  if (ok) return;
  throw new UserError(
    `\`${[program, ...args].join(' ')}\` failed: ${output}\n` +
      'Run this from a login session. Where there is no service manager, have the machine run `goal up` at boot.',
  );
}
