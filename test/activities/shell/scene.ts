import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { openFiles } from '../../../activities/files/files.js';
import { openShell } from '../../../activities/shell/shell.js';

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

  const bounds = (changes = {}) => ({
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
    const settled = bounds(changes);
    const shell = openShell(settled);
    onCleanup(() => shell.close());
    const defaults = { by: 'model', cwd: settled.cwd, outside: false, timeoutMs: 50_000 };
    const run = (command, options = {}) =>
      shell.run({ command, ...defaults, signal: new AbortController().signal, ...options });
    /** The output of a command that must succeed. */
    const say = async (command, options = {}) => {
      const result = await run(command, options);
      expect(result).toMatchObject({
        exitCode: 0,
        output: result.exitCode ? `(no failure of ${command})` : result.output,
      });
      return result.output.trim();
    };
    return { shell, run, say, files: openFiles(settled) };
  };

  const host = (command, cwd = workspace) =>
    execFileSync('bash', ['--norc', '-ec', command], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  return { root, user, workspace, home, bounds, open, host };
}

export function put(path, content, mode = 0o644) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode });
}

export async function until(condition) {
  for (const deadline = Date.now() + 20_000; !(await condition()); await setTimeout(10)) {
    if (Date.now() > deadline) throw new Error(`Never came true: ${condition}`);
  }
}

/** The live processes with this text in their command line. */
export function processesWith(text) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ').includes(text);
    } catch {
      return false;
    }
  });
}

let naps = 0;
/** A long `sleep` that no other test runs. */
export function nap() {
  return `sleep 600.${process.pid}0${++naps}0`;
}
