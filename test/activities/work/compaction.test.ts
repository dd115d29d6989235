import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import type { Entry } from '../../../activities/journal/entries.js';
import { JournalState } from '../../../activities/journal/state.js';
import type { Model } from '../../../activities/model/model.js';
import { paramsFor, type Request } from '../../../activities/model/params.js';
import type { Journal } from '../../../activities/journal/journal.js';
import { reasonToSummarise, requestSummary } from '../../../activities/work/builtin/compaction.js';
import { fromDefaults } from '../../../cli/settings/parse.js';
import { NO_ROLE_USAGE } from '../../../workflows/state/goal.js';

const MINUTE = 60_000;
const LIMITS = { contextTokens: 1_000_000, maxOutputTokens: 128_000 };
const NO_CAPS = { turns: null, timeMs: null, costUsd: null, tokens: null, stall: null };
const START = readFileSync(new URL('../../fixtures/format-2/journal.jsonl', import.meta.url), 'utf8')
  .split('\n', 2)
  .map((line) => JSON.parse(line))[1];

const USUAL = {
  tokens: 90_000,
  opening: 'Go.',
  isMidTurn: false,
  idleMinutes: 0,
  cacheLife: '5m' as string | undefined,
  spentUsd: 0,
  caps: {},
  settings: {},
};

/** A goal whose model has replied twice in this conversation. */
function goalWith(changes: Partial<typeof USUAL>) {
  const { tokens, opening, isMidTurn, idleMinutes, cacheLife, spentUsd, caps, ...more } = { ...USUAL, ...changes };
  const settings = {
    ...START.action.settings,
    compactAtTokens: fromDefaults().compactAt,
    caps: { ...NO_CAPS, ...caps },
    ...more.settings,
  };
  const at = Date.now() - idleMinutes * MINUTE;
  const state = new JournalState();
  const append = (entry: object) => state.take({ role: 'work', at, ...entry } as Entry);
  state.take({ ...START, at, action: { ...START.action, at, settings } });
  append({ type: 'conversation', topic: '', system: 'Work.', tools: [], text: opening });
  append({ type: 'message', turn: 1, text: 'Turn 1' });
  for (const used of [{ inputTokens: 100 }, { inputTokens: tokens, costUsd: spentUsd }]) {
    const charge = { ...NO_ROLE_USAGE, ...used };
    append({ type: 'request', model: settings.model, cacheLife, estimate: NO_ROLE_USAGE });
    append({ type: 'reply', stop: 'stop', content: [{ type: 'text', text: 'So.' }], charge });
  }
  append({ type: 'message', text: 'Go on.', ...(!isMidTurn && { turn: 2 }) });

  const conversation = state.conversations.work;
  if (!conversation) throw new Error('No conversation was begun.');
  /** The request is made, and no reply comes. */
  const ask = async (): Promise<string> => {
    let sent = '';
    const request = async (wanted: Request) => {
      append({ type: 'request', model: settings.model, cacheLife, estimate: NO_ROLE_USAGE, at: Date.now() });
      const reservation = { maxTokens: 1, cacheLife: '5m' } as const;
      sent = JSON.stringify(paramsFor(wanted, '', reservation, new Set(), conversation.messages).messages);
    };
    const model = { request, limits: async () => LIMITS } as unknown as Model;
    await requestSummary('cost', conversation, { state, append } as unknown as Journal, settings, model);
    return sent;
  };
  return { append, ask, reason: () => reasonToSummarise(conversation, state, settings, LIMITS) };
}

const FREE = { price: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, cacheWriteHour: 0 } };

test.each<[string, Partial<typeof USUAL>, string | undefined]>([
  ['a turn starts', {}, 'cost'],
  ['it is short', { tokens: 79_000, idleMinutes: 600 }, undefined],
  ['in mid-turn', { isMidTurn: true, idleMinutes: 5 }, undefined],
  ['in mid-turn, past the limit', { isMidTurn: true, tokens: 151_000 }, 'size'],
  ['the cache has expired', { isMidTurn: true, idleMinutes: 7 }, 'cost'],
  ['the one-hour cache lives', { isMidTurn: true, idleMinutes: 59, cacheLife: '1h' }, undefined],
  ['the one-hour cache has expired', { isMidTurn: true, idleMinutes: 62, cacheLife: '1h' }, 'cost'],
  ['a cache of unknown life may live', { isMidTurn: true, idleMinutes: 59, cacheLife: undefined }, undefined],
  ['the limit was raised', { settings: { compactAtTokens: 151_000 } }, undefined],
  ['the limit was lowered a little', { settings: { compactAtTokens: 120_000 } }, 'cost'],
  ['the limit was lowered far', { tokens: 41_000, settings: { compactAtTokens: 40_000 } }, 'size'],
  ['the model is free', { settings: { model: 'local', models: { local: FREE } } }, undefined],
  ['a fresh one would be over half as long', { opening: 'x'.repeat(150_000) }, undefined],
  ['the caps are far', { spentUsd: 30, caps: { turns: 2, stall: 2, timeMs: 11 * MINUTE, costUsd: 50 } }, 'cost'],
  ['it is the last turn', { caps: { turns: 1 } }, undefined],
  ['it is the last turn before a stall', { caps: { stall: 1 } }, undefined],
  ['time is nearly up', { caps: { timeMs: 9 * MINUTE } }, undefined],
  ['time is up before the next turn', { caps: { timeMs: 50 * MINUTE }, settings: { everyMs: 60 * MINUTE } }, undefined],
  ['the budget is nearly spent', { spentUsd: 41, caps: { costUsd: 50 } }, undefined],
])('whether to summarise: %s', (_, changes, wanted) => {
  expect(goalWith(changes).reason()).toBe(wanted);
});

test('a request for a summary reads a living cache, and does not write one that has expired', async () => {
  expect(await goalWith({}).ask()).toContain('cache_control');
  expect(await goalWith({ idleMinutes: 7 }).ask()).not.toContain('cache_control');
});

test('a request that got no reply is made again, and comes last even if the user has spoken since', async () => {
  const { append, ask, reason } = goalWith({ isMidTurn: true, idleMinutes: 7 });
  await ask();
  expect((await ask()).match(/<compaction>/g)).toHaveLength(1);
  append({ type: 'message', text: 'Use tabs.' });
  expect(reason()).toBe('cost');
  expect(await ask()).toMatch(/Use tabs.*<compaction>/);
});
