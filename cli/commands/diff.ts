import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { findFolder } from '../goals/find.js';
import { withSpan } from '../goals/checkpoints.js';
import type { Invocation } from '../invocation.js';
import { parseFrom, turnNumber } from '../settings/values.js';
import { paint, remark, type Style, stream } from '../views/terminal.js';
import { visible } from '../views/visible.js';

const STYLES: Record<string, Style> = { '+': 'green', '-': 'red', '@': 'cyan', d: 'bold' };

export async function diff(invocation: Invocation<{ turn?: string }>): Promise<void> {
  const { turn: typed, json } = invocation.options;
  const turn = typed === undefined ? undefined : parseFrom('--turn', typed, turnNumber);
  await withSpan(await findFolder(invocation, invocation.args[0]), turn, async (store, from, to) => {
    const patch = store.streamDiff(from, to);
    const files = await store.changes(from, to);
    if (json) return printAsJson(files, patch);
    if (files.length === 0) return remark('No file changed.');
    if (process.stdout.isTTY) return printInColour(patch);
    // Byte for byte, so that `git apply` takes it.
    for await (const chunk of patch) await stream(chunk);
  });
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
