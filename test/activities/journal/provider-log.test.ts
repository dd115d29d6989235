import { expect, test } from '@jest/globals';
import type { Entry } from '../../../activities/journal/entries.js';
import { JournalState } from '../../../activities/journal/state.js';
import { NO_ROLE_USAGE } from '../../../workflows/state/goal.js';

const requestAt = (minutes, model = 'first') => ({ type: 'request', model, at: minutes * 60_000 });
const tooLong = (why) => ({ type: 'fallback', fallback: 'shorten', why });

function after(...entries: object[]): JournalState {
  const state = new JournalState();
  const opening = { type: 'conversation', topic: '', system: 'Work.', tools: [], text: 'Go.' };
  for (const entry of [opening, ...entries]) state.take({ role: 'work', at: 0, ...entry } as Entry);
  return state;
}

test.each([
  [3, false],
  [6, true],
  [600, false],
])('a gap of %d minutes calls for the one-hour cache: %s', (minutes, wanted) => {
  expect(after(requestAt(0), requestAt(minutes)).provider.work.hasLongGaps).toBe(wanted);
});

test('the window is learnt from a rejection, is never tiny, and is forgotten with the model', () => {
  const stated = tooLong('prompt is too long: 300000 tokens > 200000 maximum');
  expect(after(requestAt(0), stated).provider.work.tooLongAt).toBe(200_000);
  expect(after(requestAt(0), tooLong('too many tokens')).provider.work.tooLongAt).toBe(16_000);
  expect(after(requestAt(0), stated, requestAt(1, 'second')).provider.work.tooLongAt).toBe(Infinity);
});

test("one model's count of a conversation is no bound for another's", () => {
  const reply = { type: 'reply', stop: 'stop', content: [], charge: { ...NO_ROLE_USAGE, inputTokens: 1000 } };
  const { work } = after(requestAt(0), reply).conversations;
  expect([work?.mostTokens('first'), work?.mostTokens('second')]).toEqual([1000, 1500]);
});
