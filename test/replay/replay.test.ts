// A failure here means that goals under way at an upgrade would meet the same. `npm run fixtures` records them anew.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { Memory } from '../../activities/journal/memory.js';
import { HISTORIES, JOURNAL, WITNESS, type Witness } from './fixtures.js';

const BUNDLE = fileURLToPath(new URL('../../dist/worker/workflow-bundle.js', import.meta.url));

const readJson = (path: string) => JSON.parse(readFileSync(path, 'utf8'));

test('the stored histories replay, and one with another activity does not', async () => {
  const stored = readdirSync(HISTORIES).map((name) => ({ workflowId: name, history: readJson(join(HISTORIES, name)) }));
  const renamed = readFileSync(join(HISTORIES, 'time-cap.json'), 'utf8').replace('"name":"work"', '"name":"other"');
  const altered = { workflowId: 'altered', history: JSON.parse(renamed) };

  Runtime.install({ logger: new DefaultLogger('ERROR', () => {}), telemetryOptions: { logging: { forward: {} } } });
  const errors: Record<string, string | undefined> = {};
  const results = Worker.runReplayHistories({ workflowBundle: { codePath: BUNDLE } }, [...stored, altered]);
  for await (const { workflowId, error } of results) errors[workflowId] = error?.message;

  expect(errors).toStrictEqual({
    ...Object.fromEntries(stored.map(({ workflowId }) => [workflowId, undefined])),
    altered: expect.stringMatching(/nondeterminism/i),
  });
});

test('the stored journal gives back the conversation that was sent, and the books', async () => {
  const { system, messages, requests, outputTokens }: Witness = readJson(WITNESS);
  const { threads, ledger, turn, round } = await Memory.of(JOURNAL);
  const { work, evaluator } = ledger.usage;

  expect(threads.work?.system).toBe(system);
  expect(threads.work?.messages.slice(0, -1)).toEqual(messages);
  expect(work.requests + evaluator.requests).toBe(requests);
  expect(work.outputTokens + evaluator.outputTokens).toBe(outputTokens);
  expect([turn.number, round.last?.verdict.ruling.outcome]).toEqual([2, 'met']);
});
