import { spawn } from 'node:child_process';
import { devNull } from 'node:os';
import { text } from 'node:stream/consumers';
import { findProgram } from '../../util/programs.js';
import { UserError } from '../../util/user-error.js';
import type { Pace } from '../pace.js';
import { Batch } from '../git/batch.js';
import type { Objects } from '../git/objects.js';
import { type Difference, EMPTY_TREE, MODE, updateTree } from '../git/trees.js';

export interface DiffContext {
  objects: Objects;
  workspace: string;
  pace: Pace;
}

export function isKept({ before, after }: Difference): boolean {
  return before?.mode !== MODE.unkept && after?.mode !== MODE.unkept;
}

/**
 * Git's diff of these differences. They are passed as two trees, since not every name can be an argument. It runs in
 * our directory with no config but ours, and reads no `.gitattributes`.
 */
export async function* gitDiff(
  { objects, workspace, pace }: DiffContext,
  differences: Difference[],
  flags: string[],
): AsyncGenerator<Buffer> {
  const git = findProgram('git', process.env.PATH, workspace);
  if (!git) throw new UserError('git is needed to show this change, and is not on PATH. Install it and try again.');
  const batch = new Batch(objects, pace);
  const treeOf = (side: 'before' | 'after'): Promise<string> =>
    updateTree(
      batch,
      undefined,
      differences.map(({ path, [side]: entry }) => [path, entry]),
    );
  const trees = [await treeOf('before'), await treeOf('after')];
  await batch.flush();

  const env = {
    GIT_DIR: '.',
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_ATTR_NOSYSTEM: '1',
    GIT_ATTR_SOURCE: EMPTY_TREE,
    LC_ALL: 'C',
  };
  const args = ['diff-tree', '-r', '--no-renames', ...flags, ...trees];
  const child = spawn(git, args, { cwd: objects.folder, env, stdio: ['ignore', 'pipe', 'pipe'], signal: pace.signal });
  const ended = new Promise<unknown>((resolve) => child.on('error', resolve).on('close', resolve));
  const complaint = text(child.stderr).catch(String);
  try {
    yield* child.stdout;
    const outcome = await ended;
    pace.signal?.throwIfAborted();
    if (outcome !== 0) throw new Error(`git could not compare checkpoints (${String(outcome)}): ${await complaint}`);
  } finally {
    child.kill('SIGKILL');
  }
}
