import { describe, expect, test } from '@jest/globals';
import {
  bash,
  call,
  inOrder,
  met,
  notMet,
  type Steered,
  together,
  turns,
  useSteering,
  wait,
} from '../../support/steered.js';

const scenario = useSteering('shared');

const turnStarts = ({ journal }: Steered) => journal('message').flatMap(({ turn, at }) => (turn ? Number(at) : []));

describe('wait', () => {
  test.concurrent('for a duration uses no turn and no request', async () => {
    const user = await scenario({ work: turns([wait(1.5)]) });
    await user.start('--check', 'true');
    expect(await user.reach('met')).toMatchObject({ turns: 1 });
    expect(Number(user.journal('result')[0].at) - Number(user.journal('call')[0].at)).toBeGreaterThanOrEqual(1500);
    expect(user.requests()).toHaveLength(2);
  });

  test.concurrent('tries its command at once, and gives the last output or the mistake', async () => {
    const user = await scenario({
      work: turns([
        together(
          wait(600, { until: 'echo ready' }),
          wait(0.5, { until: 'echo pending; false' }),
          wait(600, { until: 'no-such-program' }),
          ...[-1, 1e12, undefined, '5'].map((seconds) => call('wait', { seconds })),
        ),
      ]),
    });
    await user.start('it is ready');
    await user.reach('met');
    expect(user.requests()[1].results).toEqual([
      { isError: false, text: expect.stringMatching(/succeeded.*\nready/) },
      { isError: true, text: expect.stringMatching(/deadline passed.*\npending/) },
      { isError: true, text: expect.stringContaining('cannot be run') },
      ...Array.from({ length: 4 }, () => ({ isError: true, text: expect.stringMatching(/not valid. seconds/) })),
    ]);
  });

  test('shows in the status, holds no activity, and is ended by the time cap', async () => {
    const user = await scenario({ work: turns([wait(3600)]) });
    const id = await user.start('it is later');
    await user.reach('waiting');
    expect((await user.goal('status')).stdout).toMatch(/Waiting +for 1h; wakes in (1h|59m)/);
    const handle = (await user.stack.temporal()).workflow.getHandle(id);
    // The activity that published the wait may not have reported back yet.
    await user.eventually('no activity', async () => (await handle.describe()).raw.pendingActivities?.length === 0);
    await user.order('amend', '--max-time', `${Math.ceil(user.view().elapsedMs / 1000) + 2}s`);
    expect(await user.reach('time_cap')).toMatchObject({ turns: 0, waiting: null });
  });

  test.concurrent('is no stall', async () => {
    const same = notMet('The job', { sameMissing: true, progressed: false });
    const user = await scenario({ work: turns([wait(0.05), bash('true')]), verdict: inOrder(same, same, same, met()) });
    await user.start('the job is done', '--stall-after', '2');
    expect(await user.reach(({ endedAt }) => endedAt)).toMatchObject({ state: 'met', turns: 4 });
  });
});

test.concurrent('--every holds the next turn back, until it is amended', async () => {
  const user = await scenario({ verdict: inOrder(notMet('More'), met()) });
  await user.start('it is done', '--every', '1h');
  const { waiting, turns: evaluated } = await user.reach('waiting');
  expect([waiting?.cause, evaluated]).toEqual(['interval', 1]);
  expect((Number(waiting?.wakeAt) - turnStarts(user)[0]) / 3_600_000).toBeCloseTo(1);
  await user.order('amend', '--every', '1s');
  expect(await user.reach('met')).toMatchObject({ turns: 2 });
});

describe('goal loop', () => {
  const beat = bash('echo >> beats');
  const end = call('end_loop', { reason: 'Nothing is left.' });

  test.concurrent('repeats at its interval until the model ends it, and is never judged', async () => {
    const user = await scenario({ work: turns([beat], [beat], [end]) });
    const { exitCode } = await user.goal('loop', 'look for news', '--every', '1s', '--wait');
    const status = await user.status();
    expect([exitCode, user.workspace.read('beats')]).toEqual([0, '\n\n']);
    expect(status).toMatchObject({
      state: 'finished',
      reason: 'Nothing is left.',
      turns: 3,
      caps: { turns: null, stall: null, timeMs: 7 * 86_400_000, costUsd: 50 },
    });
    expect(status.elapsedMs).toBeGreaterThanOrEqual(2000);
    expect(user.model.requests).toEqual(user.requests());
  });

  test.concurrent("goes at the model's pace, and rests when the model picks none", async () => {
    const user = await scenario({ work: turns([beat, wait(0.3)], [beat]) });
    await user.loop('look for news');
    const { waiting, asOf } = await user.reach((now) => now.turns === 2 && now.waiting);
    expect((Number(waiting?.wakeAt) - asOf) / 600_000).toBeCloseTo(1, 1);
    expect(user.requests()[0].system).toContain('You choose the pace');
    expect(await user.goal('amend', '--max-turns', '3')).toMatchObject({ exitCode: 2 });
    expect(await user.order('amend', '--max-cost', '5')).toMatchObject({ state: 'waiting', caps: { costUsd: 5 } });
    expect(await user.order('clear')).toMatchObject({ state: 'cleared', turns: 2 });
  });
});
