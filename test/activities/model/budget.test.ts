import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { Settings } from '../../../activities/store/settings.js';
import { UsageLog } from '../../../activities/journal/usage-log.js';
import { canAfford, modelFor, reserveBudget } from '../../../activities/model/budget.js';
import { priceOf } from '../../../activities/model/catalog.js';
import { chargeFor } from '../../../activities/model/charge.js';
import { tokensUsed } from '../../../workflows/state/caps.js';

const model = fc.constantFrom('claude-opus-5-6', 'claude-haiku-5-5', 'claude-fable-5-2', 'unknown', 'priced');
const models = { priced: { price: { input: 7, output: 0, cacheWrite: 1, cacheWriteHour: 2, cacheRead: 7 } } };
const share = fc.oneof(fc.constant(1), fc.double({ min: 0, max: 1, noNaN: true }));

const anyTerms = fc
  .record({
    kind: fc.constantFrom('goal', 'loop'),
    model,
    evaluatorModel: model,
    caps: fc.record({
      costUsd: fc.double({ min: 0.01, max: 20, noNaN: true }),
      tokens: fc.option(fc.integer({ min: 1000, max: 5_000_000 })),
    }),
  })
  .map((settings) => ({ ...settings, models }) as unknown as Settings);

const anyRequest = fc.record({
  role: fc.constantFrom('work' as const, 'evaluator' as const),
  inputTokens: fc.integer({ min: 1, max: 200_000 }),
  maxTokens: fc.integer({ min: 1, max: 128_000 }),
  cacheLife: fc.constantFrom('5m' as const, '1h' as const),
  billedAs: fc.constantFrom('input_tokens', 'cache_creation_input_tokens', 'cache_read_input_tokens'),
  inference_geo: fc.constantFrom('us', 'global'),
  inputShare: share,
  outputShare: share,
});

test('no run of requests passes a cap, however each is billed within its reservation', () => {
  const property = fc.property(
    anyTerms,
    fc.array(anyRequest, { minLength: 30, maxLength: 60 }),
    (settings, requests) => {
      const usageLog = new UsageLog();
      for (const { billedAs, inference_geo, inputShare, outputShare, ...planned } of requests) {
        const reservation = reserveBudget(planned, settings, usageLog.usage);
        if (!reservation) continue;
        const usage = {
          [billedAs]: Math.floor(planned.inputTokens * inputShare),
          output_tokens: Math.floor(reservation.maxTokens * outputShare),
          inference_geo,
        };
        const charge = chargeFor(usage, modelFor(planned.role, settings), settings, reservation.cacheLife);
        usageLog.take({ type: 'failure', role: planned.role, why: '', charge, at: 0 });
      }
      expect(usageLog.usage.costUsd).toBeLessThanOrEqual(settings.caps.costUsd ?? 0);
      expect(tokensUsed(usageLog.usage)).toBeLessThanOrEqual(settings.caps.tokens ?? Infinity);
    },
  );
  fc.assert(property, { seed: 7, numRuns: 300 });
});

test('the work leaves enough for an evaluation', () => {
  const settings = {
    kind: 'goal',
    model: 'claude-opus-5-6',
    evaluatorModel: 'claude-haiku-5-5',
    models,
    caps: { costUsd: 1, tokens: null },
  } as unknown as Settings;
  const usageLog = new UsageLog();
  const reservation = reserveBudget(
    { role: 'work', inputTokens: 1000, maxTokens: 128_000, cacheLife: '5m' },
    settings,
    usageLog.usage,
  );
  const worst = { cache_creation_input_tokens: 2000, output_tokens: reservation?.maxTokens, inference_geo: 'us' };
  usageLog.take({
    type: 'failure',
    role: 'work',
    why: '',
    charge: chargeFor(worst, settings.model, settings, '5m'),
    at: 0,
  });
  expect(canAfford('work', 1000, settings, usageLog.usage)).toBe(false);
  expect(canAfford('evaluator', 70_000, settings, usageLog.usage)).toBe(true);
});

test.each([
  ['claude-opus-5-6', 1000, 4],
  ['global.anthropic.claude-opus-5-6', 1000, 4],
  ['anthropic/claude-sonnet-5.6', 1000, 2],
  ['claude-haiku-4-5-20251001', 1000, 1],
  ['claude-haiku-5-5', 100_000, 0.1],
  ['claude-haiku-5-5', 100_001, 0.5],
  ['us.anthropic.claude-opus-4-5-20251101-v1:0', 1000, 5],
  ['claude-haiku-4-5@20251001', 1000, 1],
  ['arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-sonnet-4-6', 1000, 3],
  ['claude-mythos-5-2', 1000, 8],
  ['claude-opus-5-5-fast', 1000, 10],
  ['claude-opus-9', 1000, 10],
  ['constructor', 1000, 10],
])('input to %s, in a prompt of %d tokens, costs $%d a million', (name, tokens, dollars) => {
  expect(priceOf(name, { models: {} }, tokens).input).toBe(dollars);
});
