// A failure here means that goals under way at an upgrade would meet the same. Fix the code, never the fixture.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { JournalState } from '../../activities/journal/state.js';
import { FIXTURES, fixtureNamed, type JournalWitness } from './fixtures.js';

const BUNDLE = fileURLToPath(new URL('../../dist/worker/workflow-bundle.js', import.meta.url));

const readJson = (path: string) => JSON.parse(readFileSync(path, 'utf8'));

// A run of format 1 is not replayed: a new run takes its place, as `stored-home.test.ts` shows.
test('the stored histories replay, and one with another activity does not', async () => {
  const stored = FIXTURES.filter(({ name }) => name !== 'format-1').flatMap(({ name, histories }) =>
    readdirSync(histories).map((file) => ({ workflowId: `${name}/${file}`, history: readJson(join(histories, file)) })),
  );
  const original = readFileSync(join(fixtureNamed('format-2').histories, 'time-cap.json'), 'utf8');
  const renamed = original.replace('"name":"work"', '"name":"other"');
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

test.each(FIXTURES)(
  'the journal of $name gives back the conversation that was sent, and its usage',
  async (fixture) => {
    const { system, messages, requests, outputTokens }: JournalWitness = readJson(fixture.journalWitness);
    const { conversations, usage, turn, evaluation } = await JournalState.of(fixture.journal);
    const { work, evaluator, audit } = usage;

    expect(conversations.work?.system).toBe(system);
    expect(conversations.work?.messages.slice(0, -1)).toEqual(messages);
    expect(work.requests + evaluator.requests + audit.requests).toBe(requests);
    expect(work.outputTokens + evaluator.outputTokens + audit.outputTokens).toBe(outputTokens);
    expect([turn.number, evaluation.last?.verdict.ruling.outcome]).toEqual([2, 'met']);
  },
);
