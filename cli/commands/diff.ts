import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import type { FileChange } from '../../activities/checkpoint/types.js';
import { UserError } from '../../activities/util/user-error.js';
import { count } from '../../workflows/words.js';
import { findFolder } from '../goals/find.js';
import { withSpan } from '../goals/checkpoints.js';
import { idAndPaths, type PathFilter, pathFilter } from '../goals/paths.js';
import { goalIn } from '../goals/status.js';
import type { Invocation } from '../invocation.js';
import { parseFrom, turnNumber } from '../settings/values.js';
import { changeLines } from '../views/parts.js';
import { paint, printJson, remark, type Style, stream } from '../views/terminal.js';
import { visible } from '../views/visible.js';

const STYLES: Record<string, Style> = { '+': 'green', '-': 'red', '@': 'cyan', d: 'bold' };

export async function diff(invocation: Invocation<{ turn?: string; stat?: boolean }>): Promise<void> {
  const { turn: typed, json, stat } = invocation.options;
  const turn = typed === undefined ? undefined : parseFrom('--turn', typed, turnNumber);
  const [words, afterDashes] = splitAtDashes(invocation.args.filter((arg) => arg !== undefined));
  const [id, paths] = idAndPaths(invocation, words, afterDashes !== undefined);
  const folder = await findFolder(invocation, id);
  const { workspace } = goalIn(folder).settings;
  const filters = [...paths, ...(afterDashes ?? [])].map((path) => pathFilter(path, invocation.cwd, workspace));
  const only = (path: string): boolean => filters.length === 0 || filters.some((filter) => filter.covers(path));

  await withSpan(folder, turn, async (store, from, to) => {
    const files = await store.changes(from, to, only);
    // As in git, what follows `--` is taken for a path even if there is no such file.
    for (const filter of filters.slice(0, paths.length)) assertKnown(filter, files);
    if (json && stat) return printJson({ files });
    const patch = store.streamDiff(from, to, only);
    if (json) return printAsJson(files, patch);
    if (files.length === 0) return remark(filters.length > 0 ? 'No file changed there.' : 'No file changed.');
    if (stat) return stream(statText(files));
    if (process.stdout.isTTY) return printInColour(patch);
    // Byte for byte, so that `git apply` takes it.
    for await (const chunk of patch) await stream(chunk);
  });
}

/** Commander drops the `--`, so its place is found in the command line. */
function splitAtDashes(args: string[]): [before: string[], after: string[] | undefined] {
  const dashes = process.argv.indexOf('--');
  if (dashes === -1) return [args, undefined];
  const at = Math.max(0, args.length - process.argv.slice(dashes + 1).length);
  return [args.slice(0, at), args.slice(at)];
}

function assertKnown(filter: PathFilter, changed: FileChange[]): void {
  if (!filter.isAbsent || changed.some(({ path }) => filter.covers(path))) return;
  throw new UserError(
    `"${filter.typed}" is neither a goal's id nor a path in its workspace. \`goal list\` shows the ids, and \`goal diff --stat\` the changed files.`,
  );
}

function statText(files: FileChange[]): string {
  const sum = (side: 'added' | 'removed'): number => files.reduce((total, file) => total + (file[side] ?? 0), 0);
  const total = `${count(files.length, 'file')} changed, +${sum('added')} -${sum('removed')}`;
  return `${[...changeLines(files, files.length, files.length), total].join('\n')}\n`;
}

async function printInColour(patch: AsyncIterable<Buffer>): Promise<void> {
  for await (const line of createInterface({ input: Readable.from(patch), crlfDelay: Infinity })) {
    const style = STYLES[line.charAt(0)];
    await stream(`${style ? paint(style, visible(line)) : visible(line)}\n`);
  }
}

async function printAsJson(files: unknown, patch: AsyncIterable<Buffer>): Promise<void> {
  await stream(`{"files":${JSON.stringify(files)},"diff":"`);
  for await (const text of Readable.from(patch, { objectMode: false }).setEncoding('utf8'))
    await stream(JSON.stringify(text).slice(1, -1));
  await stream('"}\n');
}
