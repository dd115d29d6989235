import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { createClient } from '../../../activities/model/provider.js';
import { readReply } from '../../../activities/model/reply.js';
import { classify } from '../../../activities/model/faults.js';
import { streamFrom } from '../../../activities/model/stream.js';
import { bash, broken, httpError, ModelServer, nothing, text } from '../../support/model/index.js';
import { startGateway } from '../../support/gateway.js';

const PATIENT = { beforeContent: 30_000, amidContent: 30_000 };
let server: ModelServer;

beforeAll(async () => {
  server = await ModelServer.start();
});
afterAll(() => server.close());

function stream(reply, { url = server.url, silence = PATIENT } = {}) {
  server.script = { work: reply };
  const client = createClient({ env: { ANTHROPIC_API_KEY: 'key', ANTHROPIC_BASE_URL: url } });
  const params = { model: 'm', max_tokens: 500, messages: [{ role: 'user' as const, content: 'Go' }] };
  return streamFrom(client, params, new AbortController().signal, silence);
}

async function faultOf(...args: Parameters<typeof stream>) {
  const streamed = await stream(...args);
  return 'error' in streamed && classify(streamed.error, 'work', 'm');
}

const saying = (message, status = 400) => httpError(status, { message });
const limited = (headers) => httpError(429, { headers });
const passing = (why, more = {}) => ({ kind: 'passing', why: expect.stringMatching(why), ...more });
const lasting = (why) => ({ kind: 'lasting', why: expect.stringMatching(why) });
const spendLimit = (until) => ({ kind: 'spend_limit', why: expect.stringMatching(/cannot pay/), until });
const REGAIN = 'You will regain access on 2027-02-01 at 00:00 UTC.';
const fallback = (fallback) => ({ kind: 'fallback', fallback, why: expect.any(String) });

test.each([
  ...[408, 409, 429, 500, 502, 503, 504, 529].map((status) => [httpError(status), passing(String(status))]),
  [limited({ 'retry-after': '86400' }), passing(/rate limit/, { retryAfterMs: 86_400_000 })],
  [limited({ 'retry-after-ms': '250', 'retry-after': '1' }), passing(/rate limit/, { retryAfterMs: 250 })],
  [limited({ 'retry-after': '1e30' }), passing(/rate limit/, { retryAfterMs: 604_800_000 })],
  [limited({ 'retry-after': 'soon' }), passing(/rate limit/)],
  [httpError(424, { headers: { 'x-should-retry': 'true' } }), passing(/424/)],
  [broken('error'), passing(/overloaded/)],
  [broken('drop'), passing(/connection failed/)],
  [broken('end'), passing(/ended early/)],
  [saying('Your credit balance is too low'), lasting(/Add credit/)],
  [saying('You have reached your specified workspace API usage limits'), lasting(/raise its limit/)],
  [httpError(429, { errorCode: 'enforced_spend_limit_reached' }), spendLimit(expect.any(Number))],
  [saying(`You have reached your specified API usage limits. ${REGAIN}`), spendLimit(Date.UTC(2027, 1))],
  [
    saying(`You have reached your API usage limits: ${'etc. '.repeat(99)}${REGAIN}`, 429),
    spendLimit(Date.UTC(2027, 1)),
  ],
  [httpError(429, { errorCode: 'contract_spend_limit_reached' }), lasting(/raise its limit/)],
  [httpError(402), lasting(/Add credit/)],
  [httpError(401), lasting(/ANTHROPIC_API_KEY/)],
  [httpError(403), lasting(/--model/)],
  [httpError(404), lasting(/ANTHROPIC_BASE_URL.*--model/)],
  [saying('This model requires 30-day data retention'), lasting(/retention.*--model claude-opus-5-5/)],
  [saying('The anthropic-workspace-id header is required'), lasting(/Set ANTHROPIC_WORKSPACE_ID/)],
  [saying('max_tokens: 32000 > 8192'), lasting(/max_output_tokens/)],
  [saying('prompt is too long: 9 tokens > 8 maximum'), fallback('shorten')],
  [httpError(413), fallback('shorten')],
  [saying('Invalid `signature` in `thinking` block'), fallback('drop_thinking')],
  [saying('This model does not support the effort parameter'), fallback('drop_effort')],
])('%j is classified', async (reply, fault) => {
  expect(await faultOf(reply)).toEqual(fault);
});

test.each([
  ['silence amid content', broken('stall'), { ...PATIENT, amidContent: 300 }],
  ['pings amid content', broken('ping'), { ...PATIENT, amidContent: 300 }],
  ['pings before any content', broken('ping', nothing()), { ...PATIENT, beforeContent: 300 }],
])('a stream of %s is given up, and tried again', async (_, reply, silence) => {
  expect(await faultOf(reply, { silence })).toEqual(passing(/stalled/));
});

test('a lost network is told apart, and costs nothing', async () => {
  const gone = await ModelServer.start();
  const { url } = gone;
  await gone.close();
  expect(await stream(text('Hi'), { url })).toMatchObject({ usage: undefined });
  expect(await faultOf(text('Hi'), { url })).toMatchObject({
    kind: 'unreachable',
    why: expect.stringMatching(/ECONNREFUSED/),
  });
});

test('an address that serves a web page is not tried for ever', async () => {
  const url = await startGateway(server.url, { alter: () => '<html>Welcome</html>' });
  expect(await faultOf(text('Hi'), { url })).toEqual(passing(/ANTHROPIC_BASE_URL/, { mostTries: 10 }));
});

test('a call whose input is not JSON is paid for, and not run', async () => {
  const url = await startGateway(server.url, {
    alter: (events) => events.replace('"partial_json":"{', '"partial_json":"'),
  });
  const streamed = await stream(bash('true'), { url });
  expect(streamed.usage?.output_tokens).toBe(server.bills.at(-1)?.output);
  expect('reply' in streamed && readReply(streamed.reply, new Set()).stop).toBe('garbled');
});

test("the worker's own custom headers do not reach a goal's server", async () => {
  process.env.ANTHROPIC_CUSTOM_HEADERS = 'X-Other-Key: secret';
  await stream(text('Hi')).finally(() => delete process.env.ANTHROPIC_CUSTOM_HEADERS);
  expect(server.requests.at(-1)?.headers).not.toHaveProperty('x-other-key');
});
