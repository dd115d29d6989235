import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { openCheckpoints } from '../../../activities/checkpoint/checkpoints.js';

const made = [];
afterEach(() => {
  for (const folder of made.splice(0)) fs.rmSync(folder, { recursive: true, force: true });
});

export function git(cwd, ...args) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  return execFileSync('git', [...identity, ...args], { cwd, env, encoding: 'utf8', stdio: 'pipe' });
}

/** A workspace holding `files`, with its checkpoints beside it. */
export function scratch(files = {}, { repository = false } = {}) {
  const base = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'goal-checkpoints-')));
  made.push(base);
  const workspace = join(base, 'workspace');
  const folder = join(base, 'checkpoints');
  const at = (path) => join(workspace, path);
  /** Null deletes. */
  const write = (contents) => {
    for (const [path, content] of Object.entries(contents)) {
      if (content === null) fs.rmSync(at(path), { recursive: true });
      else {
        fs.mkdirSync(dirname(at(path)), { recursive: true });
        fs.writeFileSync(at(path), content);
      }
    }
  };
  const commitAll = (path = '.') => {
    git(at(path), 'init', '-q');
    git(at(path), 'add', '-A');
    git(at(path), 'commit', '-qm', 'work', '--allow-empty');
  };
  fs.mkdirSync(workspace);
  write(files);
  if (repository) commitAll();

  /** Until a test says otherwise, what changes after the start is the goal's doing. */
  const open = () => {
    const opened = openCheckpoints({ folder, workspace });
    const take = async (name) => {
      const checkpoint = await opened.take(name);
      if (name !== 'start' || opened.timeline.present.author === 'goal') return checkpoint;
      opened.timeline.begin('goal');
      await opened.scan();
      await opened.save();
      return checkpoint;
    };
    return Object.create(opened, { take: { value: take } });
  };
  const checkpoints = open();
  /** Takes a checkpoint, and gives its commit with the start's. */
  const span = async (name = 'turn-1') => [
    (await checkpoints.find('start')).commit,
    (await checkpoints.take(name)).commit,
  ];
  const changed = async (name) =>
    (await checkpoints.changes(...(await span(name)))).map(({ kind, path }) => `${kind} ${path}`);
  const read = (path) => fs.readFileSync(at(path), 'utf8');
  return { base, workspace, folder, checkpoints, open, at, write, read, commitAll, span, changed };
}

export async function started(files, options) {
  const place = scratch(files, options);
  return { ...place, start: await place.checkpoints.take('start') };
}

/** Everything in a folder but `.git`, for comparing. */
export function contentsOf(folder, prefix = '') {
  const entries = fs.readdirSync(Buffer.from(folder, 'latin1'), 'latin1').filter((name) => name !== '.git');
  return entries.sort().flatMap((name) => {
    const path = Buffer.from(`${folder}/${name}`, 'latin1');
    const stats = fs.lstatSync(path);
    if (stats.isDirectory()) return [`${prefix}${name}/`, ...contentsOf(`${folder}/${name}`, `${prefix}${name}/`)];
    if (stats.isSymbolicLink()) return [`${prefix}${name} -> ${fs.readlinkSync(path)}`];
    return [`${prefix}${name}${stats.mode & 0o100 ? '*' : ''}: ${fs.readFileSync(path, 'latin1')}`];
  });
}

export function makeHuge(path, extra = 0) {
  fs.writeFileSync(path, '');
  fs.truncateSync(path, 40 * 2 ** 20 + extra);
}

/** Runs `action` with no git to be found, so that anything that needs a subprocess fails or falls short. */
export async function withoutGit(action) {
  const { PATH } = process.env;
  process.env.PATH = '';
  try {
    return await action();
  } finally {
    process.env.PATH = PATH;
  }
}

export const UNDO = { undo: true };
