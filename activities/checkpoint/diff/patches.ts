import { toText } from '../raw-paths.js';
import type { Difference } from '../git/trees.js';
import type { Checkpoints, FilePatch } from '../types.js';
import { type DiffContext, gitDiff, isKept } from './git-diff.js';
import { findHunks } from './hunks.js';

type Limits = Parameters<Checkpoints['patches']>[2];

export async function describePatches(
  context: DiffContext,
  differences: Difference[],
  limits: Limits,
): Promise<FilePatch[]> {
  const patches: FilePatch[] = [];
  let left = limits.totalChars;
  for (const difference of limits.paths ? pick(differences, limits.paths) : differences) {
    if (context.pace.due) await context.pace.rest();
    const room = Math.min(limits.perFileChars, left);
    const whole = room > 0 ? header(difference) + (await body(context, difference, room)) : undefined;
    const text = whole?.slice(0, room).toWellFormed() ?? '';
    left -= text.length;
    patches.push({ path: toText(difference.path), text, cut: text.length !== whole?.length });
  }
  return patches;
}

function pick(differences: Difference[], paths: readonly string[]): Difference[] {
  const picked = new Map(paths.map((path): [string, Difference[]] => [path, []]));
  for (const difference of differences) picked.get(toText(difference.path))?.push(difference);
  return [...picked.values()].flat();
}

function header({ path, before, after }: Difference): string {
  // A name with a line break in it could otherwise pass for part of the diff.
  const label = (text: string): string => (/[\p{Cc}"]/u.test(text) ? JSON.stringify(text) : text);
  const modes =
    before && after && before.mode !== after.mode ? `old mode ${before.mode}\nnew mode ${after.mode}\n` : '';
  const name = toText(path);
  return `${modes}--- ${before ? label(`a/${name}`) : '/dev/null'}\n+++ ${after ? label(`b/${name}`) : '/dev/null'}\n`;
}

/** All of it, or more than `room` characters of it. */
async function body(context: DiffContext, difference: Difference, room: number): Promise<string> {
  if (!isKept(difference)) return 'Too large to keep, or unreadable: not shown.\n';
  const hunks = findHunks(context.objects, difference);
  if (hunks === 'binary') return 'Binary: not shown.\n';
  if (hunks !== 'too hard') return toText(hunks.map((line) => `${line}\n`).join(''));

  let output = '';
  for await (const chunk of gitDiff(context, [{ ...difference, path: 'file' }], ['--patch'])) {
    output += chunk.toString('latin1');
    // A character takes up to four bytes, and git's header comes first.
    if (output.length > room * 4 + 1000) break;
  }
  const first = output.indexOf('\n@@');
  return first < 0 ? '' : toText(output.slice(first + 1));
}
