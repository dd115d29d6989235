import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { openFiles } from '../../../../activities/sandbox/files/files.js';
import { openShell } from '../../../../activities/sandbox/shell/shell.js';
import { newMarker } from '../../../support/processes.js';

export const MODEL_KEY = 'sk-ant-scripted-0123456789abcdefghij';

const cleanups = [];
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

export function onCleanup(cleanup) {
  cleanups.push(cleanup);
}

/** A scratch user with a home folder, a workspace and a state folder, all under `parent`. */
export function scene({ parent = '/tmp' } = {}) {
  const root = realpathSync(mkdtempSync(join(parent, 'goal-scene-')));
  onCleanup(() => rmSync(root, { recursive: true, force: true }));
  const [user, workspace, home] = ['user', 'project', 'state'].map((name) => join(root, name));
  for (const folder of [user, workspace, home]) mkdirSync(folder);
  put(join(user, '.gitconfig'), '[user]\n\tname = Scratch\n\temail = scratch@example.invalid\n');
  const env = { PATH: process.env.PATH, HOME: user, ANTHROPIC_API_KEY: MODEL_KEY };

  const policy = (changes = {}) => ({
    home,
    folder: join(home, 'goals', 'one', 'shell'),
    workspace,
    cwd: changes.workspace ?? workspace,
    passEnv: [],
    read: [],
    write: [],
    network: true,
    sandbox: true,
    ...changes,
    env: { ...env, ...changes.env },
  });

  const open = (changes = {}) => {
    const settled = policy(changes);
    const shell = openShell(settled);
    onCleanup(() => shell.close());
    const defaults = { by: 'model', cwd: settled.cwd, outside: false, timeoutMs: 50_000 };
    const run = (command, options = {}) =>
      shell.run({ command, ...defaults, signal: new AbortController().signal, ...options });
    /** The output of a command that must succeed. */
    const say = async (command, options = {}) => {
      const result = await run(command, options);
      if (result.exitCode !== 0) throw new Error(`${command} failed: ${JSON.stringify(result, null, 2)}`);
      return result.output.trim();
    };
    return { shell, run, say, files: openFiles(settled) };
  };

  const host = (command, cwd = workspace) =>
    execFileSync('bash', ['--norc', '-ec', command], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  return { root, user, workspace, home, policy, open, host };
}

export function put(path, content, mode = 0o644) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode });
}

/** A long `sleep` that no other test runs. */
export function nap() {
  return `sleep ${newMarker()}`;
}
