import { describe, expect, test } from '@jest/globals';
import {
  bash,
  criteria,
  httpError,
  impossible,
  inOrder,
  type ModelRequest,
  met,
  notMet,
  type ScenarioOptions,
  stopWith,
  text,
  turns,
  unprovable,
  useStack,
  wait,
} from '../../support/e2e.js';
import { BARE_EVALUATOR, CHECK, FIX, PROJECT, requestsOf } from './project.js';

const scenario = useStack('shared');

describe('before any work', () => {
  test('a condition that nothing could prove parks, and the answer shapes the criteria', async () => {
    const run = await scenario({ criteria: inOrder(unprovable('Better how?'), criteria(['It is fast.'])) });
    expect(await run.finish('make it better')).toMatchObject({
      state: 'needs_answer',
      pending: { question: 'Better how?' },
    });
    expect(requestsOf(run, 'work')).toEqual([]);
    await run.goal('say', 'under a second');
    expect((await run.until('met')).criteria).toMatchObject([{ id: 'C1', text: 'It is fast.', met: true }]);
    expect(requestsOf(run, 'verdict')[0].text).toContain('under a second');
  });

  test.each(['no-such-program', 'if true; then'])('the check `%s` parks until it is replaced', async (check) => {
    const run = await scenario();
    expect(await run.finish('--check', check)).toMatchObject({
      state: 'needs_answer',
      pending: { question: expect.stringContaining('cannot start') },
    });
    expect(run.model.requests).toEqual([]);
    await run.goal('amend', '--check', 'true');
    await run.until('met');
  });

  test('a trailing stop clause is a cap, and the baseline goes to the first turn', async () => {
    const run = await scenario({ files: PROJECT });
    expect(await run.finish('the tests pass or stop after 2 turns', ...CHECK)).toMatchObject({
      state: 'turn_cap',
      turns: 2,
      condition: 'the tests pass',
    });
    expect(requestsOf(run, 'work')[0].text).toContain('`sh check.sh` failed (exit 1)');
  });
});

describe('stall', () => {
  const stuck = notMet('The same.', { sameMissing: true, progressed: false });
  const eachTurn = (command: (turn: number) => string) => (request: ModelRequest) =>
    turns([bash(command(request.turn))]);
  const countdown = ['--check', 'echo "$((600 - 100 * $(cat n || echo 0))) failing"; false'];

  test('plans without progress end at the fourth verdict, after a call for other explanations', async () => {
    const run = await scenario({ work: eachTurn((turn) => `echo plan ${turn} >> plan.md`), verdict: stuck });
    expect(await run.finish('it works')).toMatchObject({ state: 'stalled', turns: 4 });
    const warned = requestsOf(run, 'work').filter(({ latest }) => latest.includes('three other explanations'));
    expect(warned.map(({ turn }) => turn)).toEqual([4]);
  });

  test.each<[string, ScenarioOptions, string[], object]>([
    [
      'circling ends, whatever the evaluator says',
      { work: eachTurn((turn) => `echo ${turn % 2} > f; echo took $RANDOM ms`) },
      [],
      { state: 'stalled', turns: 4 },
    ],
    [
      'a falling count goes on, whatever the evaluator says',
      { work: eachTurn((turn) => `echo ${turn} > n`), verdict: stuck },
      countdown,
      { state: 'turn_cap' },
    ],
    [
      'a queue outside the files goes on',
      { work: turns([bash('echo >> /tmp/q; echo closed issue $(wc -l < /tmp/q)')]) },
      [],
      { state: 'turn_cap' },
    ],
    ['waiting goes on', { work: turns([wait(0.01)]), verdict: stuck }, [], { state: 'turn_cap' }],
    [
      'an obstacle ends it as impossible',
      { verdict: impossible('The API is gone.') },
      [],
      { state: 'impossible', turns: 1 },
    ],
  ])('%s', async (_, options, flags, expected) => {
    const { finish } = await scenario({ verdict: notMet('More.', { sameMissing: true }), ...options });
    expect(await finish('it works', ...flags, '--stall-after', '2', '--max-turns', '5')).toMatchObject(expected);
  });
});

describe('an evaluator that cannot answer', () => {
  test('is asked again, and neither the turn nor the checks are repeated', async () => {
    const verdict = inOrder(httpError(529), text('Looks fine!'), stopWith('max_tokens', text('{"criteria":')), met());
    const run = await scenario({ verdict });
    expect(await run.finish('it works', '--check', 'echo ran >> runs')).toMatchObject({
      state: 'met',
      turns: 1,
      usage: { work: { requests: 2 } },
    });
    expect(run.workspace.read('runs')).toBe('ran\nran\n');
  });

  test('blocks the goal without using a turn, until it is resumed', async () => {
    const run = await scenario({ verdict: text('{"verdict":"met"}') });
    expect(await run.finish('it works')).toMatchObject({
      state: 'blocked',
      turns: 0,
      reason: expect.stringContaining('could not answer'),
    });
    run.model.script = {};
    await run.goal('resume');
    expect(await run.until('met')).toMatchObject({ turns: 1, usage: { work: { requests: 2 } } });
  });

  test('is asked for JSON in the prompt where structured output is refused', async () => {
    const inProse = (answer: (request: ModelRequest) => { content: object[] }) => (request: ModelRequest) => {
      if (request.body.output_config?.format)
        return httpError(400, { message: 'output_config: Extra inputs are not permitted' });
      return text(`Here it is:\n\`\`\`json\n${(answer(request).content[0] as { text: string }).text}\n\`\`\``);
    };
    const evaluator = { criteria: inProse(() => BARE_EVALUATOR.criteria), verdict: inProse(BARE_EVALUATOR.verdict) };
    const run = await scenario({ files: PROJECT, work: turns([FIX]), ...evaluator });
    expect(await run.finish('the tests pass')).toMatchObject({ state: 'met' });
    expect(requestsOf(run, 'verdict')).toHaveLength(1);
  });
});
