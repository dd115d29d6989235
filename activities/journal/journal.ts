import { ftruncateSync, writeFileSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Ending } from '../../workflows/state/goal.js';
import { type Action, withShownChecks } from '../store/actions.js';
import { FORMAT } from '../store/goal-folder.js';
import { redactFields } from '../sandbox/secrets/redact.js';
import type { Entry, EntryBody } from './entries.js';
import { JournalState } from './state.js';
import { JournalReader } from './read.js';

/** The append-only record of a goal. It is read once; from then on `state` keeps up with each entry. */
export class Journal {
  private constructor(
    readonly state: JournalState,
    private readonly file: FileHandle,
    private size: number,
    private readonly redact: (text: string) => string,
  ) {}

  /** `state` may already hold another journal, which this one then continues without touching it. */
  static async open(path: string, redact: (text: string) => string, state = new JournalState()): Promise<Journal> {
    const reader = new JournalReader(path);
    await state.read(reader);
    const size = reader.offset;
    const file = await open(path, 'a', 0o600);
    const journal = new Journal(state, file, size, redact);
    try {
      await file.truncate(size);
      if (reader.format < FORMAT) journal.append({ type: 'journal', version: FORMAT });
      return journal;
    } catch (error) {
      await file.close();
      throw error;
    }
  }

  append(body: EntryBody): void {
    const line = `${JSON.stringify({ ...this.redacted(body), at: Date.now() }, wellFormed)}\n`;
    try {
      writeFileSync(this.file.fd, line);
    } catch (error) {
      // A full disk can take half a line, and the next entry must not be joined to it.
      ftruncateSync(this.file.fd, this.size);
      throw error;
    }
    this.size += Buffer.byteLength(line);
    // Parsed back from the text, so that what is sent now is what would be sent after a restart.
    this.state.take(JSON.parse(line) as Entry);
  }

  recordActions(actions: readonly Action[]): void {
    for (const action of actions.slice(this.state.actionsRead)) {
      this.append({ type: 'action', action: withShownChecks(action, this.redact) });
    }
  }

  async recordEnding(actions: readonly Action[], ending: Ending, downtimeMs: number): Promise<void> {
    this.chargeLostRequest();
    this.recordActions(actions);
    this.append({ type: 'ended', ending, downtimeMs });
    await this.flush();
  }

  /** Resolves once all that was appended would survive a power cut. */
  flush(): Promise<void> {
    return this.file.datasync();
  }

  close(): Promise<void> {
    return this.file.close();
  }

  /** A request with neither a reply nor a failure was cut off by a crash, and was probably billed. */
  chargeLostRequest(): void {
    const lost = this.state.usageLog.openRequest;
    if (lost) this.append({ type: 'failure', role: lost.role, why: 'cut off by a restart', charge: lost.estimate });
  }

  /** A reply is kept as it came: its calls are run from here, and it is sent back. All else is redacted. */
  private redacted(body: EntryBody): EntryBody {
    if (body.type !== 'reply') return redactFields(body, this.redact);
    const { content, ...rest } = redactFields(body, this.redact);
    // The secrets are forgotten when the goal ends, so the version for people is made now.
    return { ...rest, content: body.content, ...(!isDeepStrictEqual(content, body.content) && { shown: content }) };
  }
}

/** The API refuses half a surrogate pair, but it checks thinking against its signature. */
function wellFormed(key: string, value: unknown): unknown {
  return typeof value === 'string' && key !== 'thinking' ? value.toWellFormed() : value;
}
