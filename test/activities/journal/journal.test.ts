import { appendFileSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { EntryBody } from '../../../activities/journal/entries.js';
import { FORMAT } from '../../../activities/store/goal-folder.js';
import { Journal } from '../../../activities/journal/journal.js';
import { JournalState } from '../../../activities/journal/state.js';
import { JournalReader } from '../../../activities/journal/read.js';
import { NO_ROLE_USAGE } from '../../../workflows/state/goal.js';

const root = mkdtempSync(join(tmpdir(), 'goal-journal-'));
afterAll(() => rmSync(root, { recursive: true }));

const HEADER = `{"type":"journal","version":${FORMAT}}`;
const charge = { ...NO_ROLE_USAGE, requests: 1, inputTokens: 10, costUsd: 0.25 };
const CONVERSATION: EntryBody = {
  type: 'conversation',
  role: 'work',
  topic: '',
  system: '',
  tools: [],
  text: 'Begin.',
};
const REQUEST: EntryBody = { type: 'request', role: 'work', model: 'a-model', maxTokens: 100, estimate: charge };
const said = (text: string): EntryBody => ({ type: 'message', role: 'work', text });
const replied = (...content: object[]) => ({ type: 'reply', role: 'work', stop: 'stop', charge, content }) as EntryBody;

test('what is remembered while writing is what is read back, whatever the text', () => {
  const texts = fc.array(fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('\ud800', '\n', 'é'.repeat(70_000))));
  const property = fc.asyncProperty(texts, async (all) => {
    const steps = all.flatMap((text) => [said(text), REQUEST, replied({ type: 'text', text })]);
    const { path, state } = await write([CONVERSATION, ...steps]);
    expect(await JournalState.of(path)).toEqual(state);
    expect(state.usage.work.requests).toBe(all.length);
  });
  return fc.assert(property, { seed: 1, numRuns: 25 });
});

test('cut at any byte, it keeps its whole lines and can be written on', async () => {
  const { path } = await write([CONVERSATION, said('naïve 🙂')]);
  const whole = readFileSync(path);
  for (let length = 0; length <= whole.length; length++) {
    writeFileSync(path, whole.subarray(0, length));
    const kept = whole.subarray(0, length).toString().split('\n').length - 1;
    await write([REQUEST], path);
    const before = ['journal', 'conversation', 'message'].slice(0, Math.max(kept, 1));
    expect(await typesIn(new JournalReader(path))).toEqual([...before, 'request']);
  }
});

test.each([
  ['zeros', [HEADER, '\0\0\0\0', JSON.stringify(CONVERSATION)], 2],
  ['JSON that is no entry', [HEADER, 'null'], 2],
  ['an entry that lacks its fields', [HEADER, JSON.stringify(REQUEST), '{"type":"reply"}'], 3],
  ['a lost header', [JSON.stringify(CONVERSATION)], 1],
  ['a second header', [HEADER, HEADER], 2],
])('it refuses %s, names the line and leaves the file alone', async (_, lines, number) => {
  const path = newPath();
  const content = `${lines.join('\n')}\n`;
  writeFileSync(path, content);
  await expect(write([], path)).rejects.toThrow(`Line ${number} of the journal ${path} is damaged`);
  expect(readFileSync(path, 'utf8')).toBe(content);
});

test('it refuses a newer format', async () => {
  const path = newPath();
  writeFileSync(path, `{"type":"journal","version":${FORMAT + 1}}\n`);
  await expect(write([], path)).rejects.toThrow('a newer version');
});

test('a request with no reply is charged its estimate, once', async () => {
  const { path } = await write([CONVERSATION, REQUEST]);
  for (const _ of ['first restart', 'second restart']) {
    const journal = await Journal.open(path, String);
    journal.chargeLostRequest();
    await journal.close();
  }
  expect((await JournalState.of(path)).usage).toMatchObject({ work: { requests: 1 }, costUsd: 0.25 });
});

test("it is private, and redacts all but the model's reply", async () => {
  const thinking = { type: 'thinking', thinking: 'hunter2', signature: 'hunter2' };
  const { path, state } = await write([
    CONVERSATION,
    said('It is hunter2.'),
    replied(thinking, { type: 'text', text: 'hunter2' }),
  ]);
  expect(state.conversations.work?.messages).toMatchObject([
    { content: [{ text: 'Begin.' }, { text: 'It is [redacted].' }] },
    { content: [thinking, { text: 'hunter2' }] },
  ]);
  expect(readFileSync(path, 'utf8')).not.toContain('It is hunter2');
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

test('a reader goes on from where it stopped, and waits for the end of a line', async () => {
  const { path } = await write([CONVERSATION]);
  const reader = new JournalReader(path);
  appendFileSync(path, '{"type":"loop_');
  expect(await typesIn(reader)).toEqual(['journal', 'conversation']);
  appendFileSync(path, 'end","reason":""}\n');
  expect(await typesIn(reader)).toEqual(['loop_end']);
});

function newPath(): string {
  return join(root, crypto.randomUUID());
}

async function write(entries: EntryBody[], path = newPath()) {
  const journal = await Journal.open(path, (text) => text.replaceAll('hunter2', '[redacted]'));
  for (const entry of entries) journal.append(entry);
  await journal.close();
  return { path, state: journal.state };
}

async function typesIn(reader: JournalReader): Promise<string[]> {
  const types = [];
  for await (const { type } of reader.entries()) types.push(type);
  return types;
}
