import { setTimeout as sleep } from 'node:timers/promises';
import type { GoalFolder } from '../../activities/store/goal-folder.js';
import { redactorFor, strictly } from '../../activities/store/redactors.js';
import type { Entry } from '../../activities/journal/entries.js';
import { JournalReader } from '../../activities/journal/read.js';
import { redactFields } from '../../activities/sandbox/secrets/redact.js';
import { findFolder } from '../goals/find.js';
import { goalIn } from '../goals/status.js';
import type { Invocation } from '../invocation.js';
import { stream } from '../views/terminal.js';
import { transcriber } from '../views/transcript.js';
import { visibleJson } from '../views/visible.js';

const LOOK_MS = 100;

export async function logs(invocation: Invocation<{ follow?: boolean }>): Promise<void> {
  const { json, follow = false } = invocation.options;
  const entries = entriesOf(await findFolder(invocation, invocation.args[0]), follow);
  if (json && !follow) return printArray(entries);
  const transcribe = transcriber();
  for await (const entry of entries) {
    const text = json ? `${visibleJson(entry)}\n` : transcribe(entry);
    if (text) await stream(text);
  }
}

async function* entriesOf(folder: GoalFolder, follow: boolean): AsyncGenerator<Entry> {
  const journal = new JournalReader(folder.journal);
  const redact = strictly(redactorFor(folder));
  for (; ; await sleep(LOOK_MS)) {
    const isLast = !follow || goalIn(folder).endedAt !== null;
    for await (const entry of journal.entries()) yield redactFields(asShown(entry), redact);
    if (isLast) return;
  }
}

function asShown(entry: Entry): Entry {
  if (entry.type !== 'reply') return entry;
  const { shown, ...reply } = entry;
  return { ...reply, content: shown ?? reply.content };
}

async function printArray(entries: AsyncIterable<Entry>): Promise<void> {
  let separator = '';
  await stream('[');
  for await (const entry of entries) {
    await stream(`${separator}\n${visibleJson(entry)}`);
    separator = ',';
  }
  await stream('\n]\n');
}
