import { expect, test } from '@jest/globals';
import { inOrder, met, notMet, text, turns } from '../index.js';
import { assistant, connect, user } from './connect.js';

const said = async (reply) => (await reply).content.at(-1).text;
const formatWith = (field) => ({
  output_config: {
    format: {
      type: 'json_schema',
      schema: { type: 'object', additionalProperties: false, properties: { [field]: {} } },
    },
  },
});
const verdictRequest = {
  ...formatWith('sameMissing'),
  messages: [user('C1: it builds\nC2: no test goes\n[E1] check ok\n  [E9] check\n[E2] command STALE')],
};

test.each([
  ['criteria', formatWith('provable')],
  ['criteria', { system: 'Answer as {"provable": true}' }],
  ['verdict', formatWith('sameMissing')],
  ['verdict', { system: 'Answer as {"sameMissing": true}' }],
  ['summary', { messages: [user('Go'), assistant('Yes'), user('<compaction>Sum up')] }],
  ['work', { messages: [user('Is "provable" a word? <compaction>')] }],
])('recognises a %s request', async (kind, params) => {
  const { ask, server } = await connect();
  await ask(params);
  expect(server.requests.map((request) => request.kind)).toEqual([kind]);
});

test('turns() finds its place from the request', async () => {
  const { ask } = await connect({ work: turns([text('1.1'), text('1.2')], [text('2.1')]) });
  const [first, second, ninth] = [1, 2, 9].map((number) => user(`<turn number="${number}">Go</turn>`));
  const step = [assistant('Yes'), user('More')];
  const conversations = [[first], [first, ...step], [first, ...step, second], [second, ...step], [ninth]];
  const replies = await Promise.all(conversations.map((messages) => said(ask({ messages }))));
  expect(replies).toEqual(['1.1', '1.2', '2.1', 'Done.', '2.1']);
});

test('inOrder() repeats its last reply', async () => {
  const { ask } = await connect({ work: inOrder(text('a'), text('b')) });
  expect([await said(ask()), await said(ask()), await said(ask())]).toEqual(['a', 'b', 'b']);
});

test('a verdict cites all evidence for every criterion', async () => {
  const { ask } = await connect({ verdict: met() });
  expect(JSON.parse(await said(ask(verdictRequest)))).toMatchObject({
    verdict: 'met',
    criteria: ['C1', 'C2'].map((id) => ({ id, met: true, evidence: ['E1', 'E2'] })),
  });
});

test('a verdict can choose its evidence and its unmet criteria', async () => {
  const { ask } = await connect({ verdict: notMet('a build', { unmet: ['C1'], cite: ({ stale }) => stale }) });
  expect(JSON.parse(await said(ask(verdictRequest)))).toMatchObject({
    verdict: 'not_met',
    missing: 'a build',
    criteria: [false, true].map((met) => ({ met, evidence: ['E2'] })),
  });
});
