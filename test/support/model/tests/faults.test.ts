import { expect, test } from '@jest/globals';
import { text } from '../index.js';
import { assistant, connect, user } from './connect.js';

const use = (id) => ({ type: 'tool_use', id, name: 'bash', input: {} });
const result = (id, more = {}) => ({ type: 'tool_result', tool_use_id: id, content: 'ok', ...more });
const words = (text, more = {}) => ({ type: 'text', text, ...more });
const marked = (ttl?) => words('x', { cache_control: { type: 'ephemeral', ttl } });
const after = (calls, ...answers) => ({ messages: [user('Go'), assistant(calls), ...answers.map(user)] });
const tool = (more = {}) => ({ name: 'bash', input_schema: { type: 'object' }, ...more });
const format = (field) => ({
  output_config: {
    format: { type: 'json_schema', schema: { type: 'object', additionalProperties: false, properties: { field } } },
  },
});

test.each([
  ['a call without a result', after([use('a'), use('b')], [result('a')]), /without `tool_result`.*: b/],
  ['text before a result', after([use('a')], [words('Hi'), result('a')]), /without `tool_result`/],
  ['a result without a call', after([use('a')], [result('a'), result('b')]), /unexpected `tool_use_id`.*: b/],
  ['a result given twice', after([use('a')], [result('a'), result('a')]), /unexpected `tool_use_id`/],
  ['duplicate call ids', after([use('a'), use('a')], [result('a')]), /must be unique/],
  ['an empty error result', after([use('a')], [result('a', { content: '', is_error: true })]), /cannot be empty/],
  ['empty text', { messages: [user([words('')])] }, /non-empty/],
  ['blank text', { messages: [user(' \n')] }, /non-whitespace/],
  ['an empty message', after([], 'More'), /non-empty content/],
  ['prefill', after('Sure,'), /prefill/],
  ['a system message out of place', { messages: [{ role: 'system', content: 'Hi' }, user('Hi')] }, /system message/],
  ['temperature', { temperature: 1 }, /temperature/],
  ['top_p', { top_p: 1 }, /top_p/],
  ['no room for output', { max_tokens: 0 }, /max_tokens/],
  ['a forced tool', { tools: [tool()], tool_choice: { type: 'any' } }, /forced/],
  ['duplicate tool names', { tools: [tool(), tool()] }, /unique/],
  ['a lone surrogate', after([use('a')], [result('a', { content: '😀'.slice(0, 1) })]), /surrogate/],
  ['five breakpoints', { system: Array(4).fill(marked()), cache_control: { type: 'ephemeral' } }, /Found 5/],
  ['a long breakpoint after a short one', { system: [marked('5m'), marked('1h')] }, /must not come after/],
  ['a numeric bound', format({ type: 'array', items: { type: 'number', minimum: 0 } }), /'minimum'/],
  ['an open object', format({ type: 'object' }), /additionalProperties/],
  ['an open strict tool', { tools: [tool({ strict: true })] }, /additionalProperties/],
  ['a prompt over the window', { messages: [user('x'.repeat(5000))] }, /prompt is too long: 1258 tokens > 1000/],
])('rejects %s', async (_, params, message) => {
  const { ask, server } = await connect({}, { contextWindow: 1000 });
  const apiMessage = expect.stringMatching(message);
  await expect(ask(params)).rejects.toMatchObject({ status: 400, type: 'invalid_request_error', apiMessage });
  expect(server.rejections).toEqual([apiMessage]);
});

test.each([
  ['results spread over messages, then text', after([use('a'), use('b')], [result('b')], [result('a')], 'More')],
  ['an empty result', after([use('a')], [result('a', { content: '' })])],
  [
    'a field named like a keyword',
    format({ type: 'object', additionalProperties: false, properties: { minimum: {} } }),
  ],
])('accepts %s', async (_, params) => {
  const { ask } = await connect({ work: text('Fine') });
  expect((await ask(params)).stop_reason).toBe('end_turn');
});
