import { expect, test } from '@jest/globals';
import { PromptCache } from '../cache.js';
import { readPrompt } from '../prompt.js';
import { connect, user } from './connect.js';

const LONG = 'x'.repeat(4000);
const LONG_TOKENS = 1008;
const cached = (texts, ttl?) => ({ cache_control: { type: 'ephemeral', ttl }, messages: texts.map(user) });

test('a prompt is written once and then read', async () => {
  const { ask } = await connect();
  expect((await ask(cached([LONG], '1h'))).usage).toMatchObject({
    input_tokens: 0,
    cache_read_input_tokens: 0,
    cache_creation: { ephemeral_1h_input_tokens: LONG_TOKENS, ephemeral_5m_input_tokens: 0 },
  });
  expect((await ask(cached([LONG, 'More']))).usage).toMatchObject({
    cache_read_input_tokens: LONG_TOKENS,
    cache_creation: { ephemeral_1h_input_tokens: 0, ephemeral_5m_input_tokens: 8 },
  });
});

test.each([
  ['20 positions on', cached([LONG, ...Array(20).fill('More')]), LONG_TOKENS],
  ['21 positions on', cached([LONG, ...Array(21).fill('More')]), 0],
  ['no breakpoint', { messages: [user(LONG)] }, 0],
  ['another model', { ...cached([LONG]), model: 'other' }, 0],
  ['another effort', { ...cached([LONG]), output_config: { effort: 'max' } }, 0],
  ['another system prompt', { ...cached([LONG]), system: 'New' }, 0],
])('what is read with %s', async (_, params, tokens) => {
  const { ask } = await connect();
  await ask(cached([LONG]));
  expect((await ask(params)).usage.cache_read_input_tokens).toBe(tokens);
});

test('a short prompt is not cached', async () => {
  const { ask } = await connect();
  expect((await ask(cached(['Hi']))).usage).toMatchObject({ input_tokens: 8, cache_creation_input_tokens: 0 });
});

test.each([
  ['5m', [0, LONG_TOKENS, LONG_TOKENS, 0]],
  ['1h', [0, LONG_TOKENS, LONG_TOKENS, LONG_TOKENS]],
])('an entry of %s lives that long from its last use', (ttl, reads) => {
  const cache = new PromptCache();
  const body = cached([LONG], ttl);
  expect([0, 4, 8, 14].map((minute) => cache.use(body, readPrompt(body), minute * 60_000).cacheRead)).toEqual(reads);
});
