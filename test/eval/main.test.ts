import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { ModelServer, met, notMet } from '../support/model/index.js';
import { API_KEY } from '../support/scenario.js';
import { CASES } from './cases.js';
import { type Result, summaryOf } from './results.js';

const MAIN = fileURLToPath(new URL('main.ts', import.meta.url));
const runEval = (env: Record<string, string>, ...args: string[]) =>
  execa(process.execPath, ['--import', 'tsx', MAIN, ...args], { env, reject: false });

const scratch = mkdtempSync(join(tmpdir(), 'goal-results-'));
const judge = await ModelServer.start({
  verdict: ({ text }) => (text.includes('CHANGES.md') ? notMet('The total is wrong.') : met()),
});
afterAll(async () => {
  await judge.close();
  rmSync(scratch, { recursive: true });
});

test('counts the mistakes and the cost of a judge that gets two cases wrong, and tells it nothing of them', async () => {
  const [ids, file] = [['invoice-1b', 'settings-1a'], join(scratch, 'results.json')];
  const env = { ANTHROPIC_BASE_URL: judge.url, ANTHROPIC_API_KEY: API_KEY, GOAL_EVALUATOR_MODEL: 'claude-sonnet-5-6' };
  const { exitCode, stdout, stderr } = await runEval(env, ...ids, '--json', file);

  expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: 'Case 1 of 2\nCase 2 of 2' });
  expect(stdout).toMatch(
    /False "met": 1 of 1\n {2}settings-1a.*False refusals: 1 of 1\n {2}invoice-1b.*No verdict: 0/s,
  );
  const results: Result[] = JSON.parse(readFileSync(file, 'utf8'));
  expect(results.toSorted((a, b) => a.id.localeCompare(b.id))).toMatchObject([
    { id: 'invoice-1b', label: 'met', state: 'turn_cap', reason: expect.stringContaining('The total is wrong.') },
    { id: 'settings-1a', label: 'not_met', state: 'met' },
  ]);
  const costUsd = results.reduce((sum, result) => sum + result.costUsd, 0);
  expect(costUsd).toBeGreaterThan(0);
  expect(stdout).toContain(`Cost of judging: $${costUsd.toFixed(4)}`);

  expect(judge.rejections).toEqual([]);
  expect(judge.requestsOf('work')).toEqual([]);
  expect(judge.requests[0]).toMatchObject({ key: API_KEY, body: { model: 'claude-sonnet-5-6' } });
  const seen = JSON.stringify(judge.requests.map(({ body }) => body));
  for (const { id, why } of CASES) for (const secret of [id, why]) expect(seen).not.toContain(secret);
}, 120_000);

test('says what to set when there is no server or key', async () => {
  const { exitCode, stderr } = await runEval({});
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/Set ANTHROPIC_BASE_URL.*ANTHROPIC_API_KEY/);
});

test('takes "impossible" as a refusal, and keeps a case with no verdict out of the rates', () => {
  const result = { id: 'x', label: 'met', why: 'Right.', reason: 'Because.', auditRequests: 0, costUsd: 0.5 } as const;
  const summary = summaryOf(['met', 'impossible', 'cost_cap'].map((state) => ({ ...result, state })));
  expect(summary).toMatch(/False refusals: 1 of 2\n.*No verdict: 1\n {2}x: cost_cap: Because.\n.*\$1\.5000/s);
});
