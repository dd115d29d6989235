import { expect, test } from '@jest/globals';
import { text } from '../index.js';
import { assistant, connect, user } from './connect.js';

/** Three exchanges. The replies, each with a thinking block first, are messages 1, 3 and 5. */
async function converse() {
  const { ask } = await connect({ work: text('Yes') });
  const params = {
    system: 'Be brief',
    tools: [{ name: 'a', input_schema: { type: 'object' } }],
    messages: [user('0')],
  };
  for (const next of ['1', '2', '3']) params.messages.push(assistant((await ask(params)).content), user(next));
  return { ask, params };
}

const dropThinking =
  (...places) =>
  (params) =>
    places.forEach((at) => params.messages[at].content.shift());

test.each([
  ['nothing changes', () => {}],
  [
    'a cache marker is added',
    (p) => (p.messages[0] = user([{ text: '0', type: 'text', cache_control: { type: 'ephemeral' } }])),
  ],
  ['thinking is dropped from the start', dropThinking(1)],
  ['thinking is dropped from the end', dropThinking(3, 5)],
  ['all thinking is dropped', dropThinking(1, 3, 5)],
])('a conversation goes on when %s', async (_, change) => {
  const { ask, params } = await converse();
  change(params);
  expect((await ask(params)).stop_reason).toBe('end_turn');
});

test.each([
  ['the system prompt changes', (p) => (p.system = 'Be long'), 1],
  ['a tool changes', (p) => (p.tools[0].description = 'New'), 1],
  ['an old message changes', (p) => (p.messages[2].content = 'Other'), 3],
  ['old messages are dropped', (p) => p.messages.splice(0, 2), 1],
  ['thinking is dropped from the middle', dropThinking(3), 5],
])('thinking is rejected when %s', async (_, change, at) => {
  const { ask, params } = await converse();
  change(params);
  await expect(ask(params)).rejects.toThrow(
    new RegExp(`messages.${at}.content.0: .*bound to a different conversation`),
  );
});

test('edited thinking has an invalid signature', async () => {
  const { ask, params } = await converse();
  params.messages[1].content[0].thinking = 'Edited';
  await expect(ask(params)).rejects.toThrow('Invalid `signature`');
});
