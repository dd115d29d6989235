import { APIConnectionError, APIConnectionTimeoutError, APIUserAbortError } from '@anthropic-ai/sdk';
import { expect, test } from '@jest/globals';
import { bash, broken, gate, httpError, stopWith, text, thinkFor, together, wait } from '../index.js';
import { eventually } from '../../eventually.js';
import { connect, user } from './connect.js';

const several = together(text('a😀b'), bash('ls'), wait(5, { until: 'true' }));
const severalSent = {
  stop_reason: 'tool_use',
  content: [
    { type: 'thinking', signature: expect.stringMatching(/./) },
    { type: 'text', text: 'a😀b' },
    { type: 'tool_use', name: 'bash', input: { command: 'ls' } },
    { type: 'tool_use', name: 'wait', input: { seconds: 5, until: 'true' } },
  ],
};

test('streams thinking, text and several calls', async () => {
  const { ask } = await connect({ work: several });
  expect(await ask()).toMatchObject(severalSent);
});

test('answers without a stream too', async () => {
  const { client } = await connect({ work: several });
  expect(await client.messages.create({ model: 'm', max_tokens: 99, messages: [user('Hi')] })).toMatchObject(
    severalSent,
  );
});

test.each(['refusal', 'pause_turn', 'not_yet_invented'])('stops with %s', async (reason) => {
  const { ask } = await connect({ work: stopWith(reason) });
  expect(await ask()).toMatchObject({ stop_reason: reason, content: [] });
});

test.each([
  ['text', text('x'.repeat(999)), [{ type: 'thinking' }, { text: 'x'.repeat(48) }]],
  ['a call', bash('x'.repeat(999)), [{ type: 'thinking' }, { name: 'bash' }]],
  ['thinking', thinkFor(500, bash('ls')), [{ type: 'thinking' }]],
])('max_tokens cuts %s', async (_, work, content) => {
  const { ask } = await connect({ work });
  expect(await ask({ max_tokens: 20 })).toMatchObject({
    stop_reason: 'max_tokens',
    content,
    usage: { output_tokens: 20 },
  });
});

test('bills what it reports, and can do so without keeping requests', async () => {
  const { ask, server } = await connect({ work: thinkFor(100, text('four')) }, { keepRequests: false });
  const { usage } = await ask({ messages: [user('x'.repeat(4000))] });
  expect(usage).toMatchObject({ input_tokens: 1008, output_tokens: 101 });
  expect(server.bills).toMatchObject([{ kind: 'work', key: 'dummy', input: 1008, output: 101 }]);
  expect(server.requests).toEqual([]);
});

test('a scripted error has its headers and code, and is neither billed nor a rejection', async () => {
  const work = httpError(429, { headers: { 'retry-after': '90' }, errorCode: 'ramp_limit_exceeded' });
  const { ask, server } = await connect({ work });
  const error = await ask().catch((thrown) => thrown);
  expect(error).toMatchObject({ status: 429, type: 'rate_limit_error', errorCode: 'ramp_limit_exceeded' });
  expect(error.headers.get('retry-after')).toBe('90');
  expect([server.bills, server.rejections]).toEqual([[], []]);
});

test('a script that throws is a rejection', async () => {
  const { ask, server } = await connect({ work: () => Promise.reject(new Error('no such step')) });
  await expect(ask()).rejects.toMatchObject({ status: 400 });
  expect(server.rejections).toEqual(['no such step']);
});

test('sends an error event after a 200', async () => {
  const { ask } = await connect({ work: broken('error') });
  await expect(ask()).rejects.toMatchObject({ status: undefined, type: 'overloaded_error' });
});

test.each([
  ['drop', APIConnectionError],
  ['end', /ended|message_stop/],
] as const)('breaks a stream: %s', async (how, error) => {
  const { ask, server } = await connect({ work: broken(how) });
  await expect(ask()).rejects.toThrow(error);
  expect(server.bills).toHaveLength(1);
});

test('stalls a stream', async () => {
  const { ask } = await connect({ work: broken('stall') });
  await expect(ask({}, { streamIdleTimeout: 100 })).rejects.toThrow(APIConnectionTimeoutError);
});

test('pings without end', async () => {
  const { client } = await connect({ work: broken('ping') });
  const params = { model: 'm', max_tokens: 99, messages: [user('Hi')], stream: true };
  const { body } = await client.messages.create(params).asResponse();
  let received = '';
  for await (const chunk of body) {
    received += Buffer.from(chunk).toString();
    if (received.split('event: ping').length > 2) break;
  }
  expect(received).toMatch(/event: ping[^]*event: ping/);
  expect(received).not.toContain('message_stop');
});

test('a gate holds a request until it is released', async () => {
  const { hold, reached, release } = gate();
  const { ask, server } = await connect({ work: hold(text('Now')) });
  const reply = ask();
  await reached;
  expect([server.open, server.bills]).toEqual([1, []]);
  release();
  expect((await reply).content[1]).toMatchObject({ text: 'Now' });
});

test('notices a client that gives up', async () => {
  const { hold, reached } = gate();
  const { ask, server } = await connect({ work: hold(text('Never')) });
  const giveUp = new AbortController();
  const reply = ask({}, { signal: giveUp.signal });
  const request = await reached;
  giveUp.abort();
  await expect(reply).rejects.toThrow(APIUserAbortError);
  await eventually('the request to close', () => server.open === 0);
  expect(request.signal.aborted).toBe(true);
});

test('serves the Models API only when asked to', async () => {
  const [without, served] = await Promise.all([connect(), connect({}, { modelsApi: true, contextWindow: 5000 })]);
  await expect(without.client.models.retrieve('m')).rejects.toMatchObject({ status: 404 });
  expect(await served.client.models.retrieve('m')).toMatchObject({ id: 'm', max_input_tokens: 5000 });
});
