import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Environment } from '../../util/environment.js';
import { findProgram } from '../../util/programs.js';
import { UserError } from '../../util/user-error.js';

/** The oldest that is known to leave `@path` alone, and to take a conversation from its input. */
export const OLDEST_VERSION = '2.1.358';
const TIMEOUT_MS = 30_000;

/** It runs outside the sandbox, so it is never taken from a folder that the goal can write. */
export function findClaude(env: Environment, writable: readonly string[] = []): string | undefined {
  return findProgram('claude', env.PATH, ...writable);
}

/** The program and its version. It throws if there is none that will do. */
export async function usableClaude(
  env: Environment,
  writable: readonly string[] = [],
): Promise<{ program: string; version: string }> {
  const program = findClaude(env, writable);
  if (!program) {
    throw new UserError(
      '--agent claude needs Claude Code, and there is no `claude` on PATH outside the project. Install it: npm install --global --prefix ~/.local @anthropic-ai/claude-code',
    );
  }
  const version = /\d+\.\d+\.\d+/.exec(await ask(program, env, '--version'))?.[0];
  if (version && version.localeCompare(OLDEST_VERSION, 'en', { numeric: true }) >= 0) return { program, version };
  throw new UserError(
    `${program} ${version ? `is version ${version}` : 'does not tell its version'}, and goal needs ${OLDEST_VERSION} or later. Run \`claude update\`.`,
  );
}

/** How it says that it is signed in, if it is. Its login files are never read. */
export async function loginOf(program: string, env: Environment): Promise<string | undefined> {
  const answer = await ask(program, env, 'auth', 'status');
  return /"loggedIn": *true/.test(answer) ? (/"authMethod": *"([^"]*)"/.exec(answer)?.[1] ?? 'unknown') : undefined;
}

async function ask(program: string, env: Environment, ...args: string[]): Promise<string> {
  const options = { cwd: '/', timeout: TIMEOUT_MS, env: { ...env, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' } };
  const { stdout } = await promisify(execFile)(program, args, options).catch(() => ({ stdout: '' }));
  return stdout;
}
