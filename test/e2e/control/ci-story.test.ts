import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { addOrigin, bash, linesOf, met, standIn, turns, useSteering, wait } from '../../support/steered.js';

const scenario = useSteering();

test('push, wait, red, fix, push, wait across a restart, green, met', async () => {
  const attempt = (answer: number) => [
    bash(`echo ${answer} > answer && git add answer && git commit --quiet --message "Answer ${answer}"`),
    bash('git push origin main'),
    wait(600, { until: 'gh run view --json conclusion' }),
  ];
  const user = await scenario({
    work: turns([...attempt(41), ...attempt(42)]),
    verdict: met({ cite: ({ kind, stale }) => kind === 'command' && !stale }),
  });
  const origin = addOrigin(user);
  const [polls, finished] = ['polls', 'finished'].map((name) => join(origin.path, name));
  standIn(
    user,
    'gh',
    `echo >> ${polls}
     test "$(cat ${finished})" = "$(git -C ${origin.path} rev-parse main)" || { echo in_progress; exit 1; }
     test "$(git -C ${origin.path} show main:answer)" = 42 && echo success || echo failure`,
  );

  /** Lets CI finish once the goal has polled it twice more, and gives the requests that were made by then. */
  const finishRun = async () => {
    rmSync(polls, { force: true });
    await user.eventually('two polls', () => linesOf(polls).length >= 2);
    const requests = user.model.requests.length;
    writeFileSync(finished, user.workspace.git('rev-parse', 'HEAD'));
    return requests;
  };

  await user.start('CI is green on main', '--allow', 'git push origin main', '--allow', '@github-read');
  await user.reach('waiting');
  expect((await user.goal('status')).stdout).toMatch(/until `gh run view[^]*next\s+try[^]*gives\s+up\s+in/);
  expect([await finishRun(), origin.subject()]).toEqual([4, 'Answer 41']);

  await user.reach(({ state }) => state === 'waiting' && origin.pushes() === 2);
  expect(user.requests()[3].latest).toContain('failure');
  await user.killWorker();
  expect([await finishRun(), origin.subject()]).toEqual([7, 'Answer 42']);

  expect(await user.reach('met')).toMatchObject({ turns: 1, criteria: [{ met: true }] });
  expect([origin.pushes(), user.journal('approval')]).toEqual([2, []]);
  expect(user.requests('verdict')[0].evidence.filter(({ kind, stale }) => kind === 'command' && !stale)).toHaveLength(
    1,
  );
  expect((await user.goal('report')).stdout).toMatch(/Ended as \*\*met[^]*success/);
});
