import { expect, test } from '@jest/globals';
import type { Message } from '../../../activities/journal/conversation.js';
import { droppedInput } from '../../../activities/model/dropped-input.js';

const SYSTEM = 'Work on the goal until the checks pass, and say what you did. '.repeat(130);
const OUTPUTS = {
  prose: 'The configuration describes international requirements. ',
  code: 'const { a, b } = await load(`${dir}/x.json`);\n',
  numbers: '1\n2\n3\n',
  rules: `${'-'.repeat(79)}\n`,
  chinese: '测试已经全部通过。',
};

/** Gives the usage from the tokens of the system prompt and of each message. */
type Server = (system: number, messages: number[]) => object;

const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);

/** As Ollama does: it drops the oldest messages, and cuts the last if that is still too long. */
const withContext =
  (context: number): Server =>
  (system, messages) => {
    const kept = [...messages];
    while (kept.length > 1 && system + sum(kept) > context) kept.shift();
    return { input_tokens: Math.min(context, system + sum(kept)) };
  };

const WHOLE: Record<string, Server> = {
  'counts it all': withContext(Infinity),
  'reports its cache': (system, messages) => ({
    input_tokens: sum(messages.slice(-2)),
    cache_read_input_tokens: system + sum(messages.slice(0, -2)),
  }),
  'leaves its cache out': (system, messages) => ({
    input_tokens: messages.length === 1 ? system + sum(messages) : sum(messages.slice(-2)),
  }),
  'reports nothing': () => ({}),
  'always reports 10': () => ({ input_tokens: 10 }),
  'always reports 2000': () => ({ input_tokens: 2000 }),
};

/** The first request that is held against the server, and the first that was really cut. Either may be Infinity. */
function converse(server: Server, output: string, stepChars: number, bytesAToken: number, context = Infinity) {
  const tokens = (text: string) => Math.ceil(Buffer.byteLength(text) / bytesAToken) + 4;
  const result = output.repeat(Math.ceil(stepChars / output.length));
  const messages: Message[] = [{ role: 'user', content: [{ type: 'text', text: 'Make the tests pass. '.repeat(30) }] }];
  const sizes = [tokens('Make the tests pass. '.repeat(30))];
  let lastCount: number | undefined;
  let cutAt = Infinity;
  for (let step = 0; step < 20; step++) {
    if (tokens(SYSTEM) + sum(sizes) > context) cutAt = Math.min(cutAt, step);
    const usage = server(tokens(SYSTEM), sizes);
    const sent = { system: SYSTEM, tools: [], messages, discarded: 0, hasThinking: false };
    if (droppedInput(usage, sent, lastCount, 'm')) return { noticedAt: step, cutAt };
    lastCount = sum(Object.values(usage));
    const content = result + output.repeat((step * step) % 11);
    messages.push(
      { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'bash', input: { command: 'make' } }] },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', content }] },
    );
    sizes.push(20, tokens(content));
  }
  return { noticedAt: Infinity, cutAt };
}

test.each(Object.keys(WHOLE))('a server that reads the whole prompt and %s is never blamed', (name) => {
  for (const output of Object.values(OUTPUTS)) {
    for (const stepChars of [100, 8000]) {
      for (const bytesAToken of [2.2, 4, 4.9]) {
        expect(converse(WHOLE[name], output, stepChars, bytesAToken).noticedAt).toBe(Infinity);
      }
    }
  }
});

test.each([
  [4096, 600],
  [4096, 2000],
  [4096, 20_000],
  [8192, 3000],
  [32_768, 12_000],
])('a context of %d is noticed within two requests of the first cut, at %d characters a step', (context, stepChars) => {
  for (const output of [OUTPUTS.prose, OUTPUTS.code]) {
    const { noticedAt, cutAt } = converse(withContext(context), output, stepChars, 3.7, context);
    expect([0, 1, 2]).toContain(noticedAt - cutAt);
  }
});

test('a context of an unusual size is noticed too', () => {
  expect(converse(withContext(6000), OUTPUTS.code, 2000, 3.7).noticedAt).toBeLessThan(20);
});
