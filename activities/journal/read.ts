import { createReadStream, existsSync } from 'node:fs';
import { oldEntryTypes, upgradeEntry } from '../store/format-1.js';
import { FORMAT } from '../store/goal-folder.js';
import { attempt } from '../util/inspect.js';
import { UserError } from '../util/user-error.js';
import type { Entry } from './entries.js';

const NEWLINE = 0x0a;

/** Reads a journal in flat memory. Each pass goes on from the last, so it can follow one that grows. */
export class JournalReader {
  /** The end of the last whole line. What lies beyond is still being written, or was torn by a crash. */
  offset = 0;
  /** The format of the lines being read. A journal that goes on after an upgrade gets a second header. */
  format = 0;
  private line = 0;

  constructor(private readonly path: string) {}

  /** With `types`, other lines are passed over unparsed. */
  async *entries(types?: readonly Entry['type'][]): AsyncGenerator<Entry> {
    if (!existsSync(this.path)) return;
    const openings = types && ['journal', ...types, ...oldEntryTypes(types)].map((type) => `{"type":"${type}"`);
    let parts: Buffer[] = [];
    for await (const chunk of createReadStream(this.path, { start: this.offset }) as AsyncIterable<Buffer>) {
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE); end !== -1; start = end + 1, end = chunk.indexOf(NEWLINE, start)) {
        const line = Buffer.concat([...parts, chunk.subarray(start, end)]);
        parts = [];
        this.offset += line.length + 1;
        this.line++;
        const opening = line.toString('latin1', 0, 32);
        if (openings && !openings.some((wanted) => opening.startsWith(wanted))) continue;
        const entry = this.parse(line);
        if (!types || types.includes(entry.type)) yield entry;
      }
      parts.push(chunk.subarray(start));
    }
  }

  damaged(): UserError {
    return new UserError(
      `Line ${this.line} of the journal ${this.path} is damaged. Put back a copy of the file and run \`goal resume\`, ` +
        'or start a new goal: the work in the workspace is intact.',
    );
  }

  private parse(line: Buffer): Entry {
    const entry = attempt(() => JSON.parse(line.toString()) as Entry | null);
    const isInPlace = entry?.type === 'journal' ? entry.version > this.format : this.format > 0;
    if (typeof entry?.type !== 'string' || !isInPlace) throw this.damaged();
    if (entry.type === 'journal') this.format = entry.version;
    if (this.format > FORMAT) {
      throw new UserError(`The journal ${this.path} was written by a newer version of goal. Upgrade to open it.`);
    }
    const upgraded = this.format === 1 ? attempt(() => upgradeEntry(entry) as Entry) : entry;
    if (!upgraded) throw this.damaged();
    return upgraded;
  }
}
