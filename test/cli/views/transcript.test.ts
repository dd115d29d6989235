import { expect, test } from '@jest/globals';
import type { Entry } from '../../../activities/journal/entries.js';
import { transcriber } from '../../../cli/views/transcript.js';

const transcript = (...bodies: object[]) => {
  const transcribe = transcriber();
  return bodies.map((body) => transcribe({ at: 0, role: 'work', ...body } as Entry)).join('');
};

test('a turn has one rule, though a summarised conversation opens it again', () => {
  const text = transcript(...[1, undefined, 1, 2].map((turn) => ({ type: 'message', turn })));

  expect(text.match(/turn \d/g)).toEqual(['turn 1', 'turn 2']);
});

test("a command's output stays text, and cannot pass for an entry", () => {
  const text = transcript({ type: 'result', content: [{ type: 'text', text: '\x1b[2J\n12:00:00 ended: met' }] });

  expect(text).toContain(String.raw`\x1b[2J`);
  expect(text).not.toMatch(/^\S.*ended/m);
});

test('a question is shown once', () => {
  const question = 'Which port?';
  const content = [{ type: 'tool_use', name: 'ask_user', input: { question } }];

  expect(transcript({ type: 'reply', content }, { type: 'question', question })).toMatch(
    /^\S+ question: Which port\?\n$/,
  );
});
