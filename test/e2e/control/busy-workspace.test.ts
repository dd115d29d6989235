import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { askUser, bash, jsonOf, type Status, type Steered, turns, useSteering, wait } from '../../support/steered.js';

const scenario = useSteering('shared');

/** It passes at once, until the file `hold` is there. Then it runs until the file `go` is. */
const CHECK = 'test ! -e hold || { touch checking; until test -e go; do sleep 0.05; done; }';
const WAITING = /^Waiting for `goal verify` \(process \d+\) to finish in /;

async function beginVerify({ workspace, goal, eventually }: Steered) {
  workspace.write({ hold: '' });
  const run = goal('verify');
  await eventually('the check', () => workspace.has('checking'));
  return async () => {
    workspace.write({ go: '' });
    expect(await run).toMatchObject({ exitCode: 0 });
  };
}

test.concurrent('during a verify, only what would set the goal going waits, and it says so', async () => {
  const user = await scenario({ work: turns([askUser('Which colour?'), bash('true')]) });
  await user.start('it is painted', '--check', CHECK);
  await user.reach('needs_answer');
  const finishVerify = await beginVerify(user);

  const answer = user.goal('say', 'Ochre');
  await user.eventually('the message', () => WAITING.test(answer.output.stderr));
  expect(user.view().state).toBe('needs_answer');
  expect(await user.order('pause')).toMatchObject({ state: 'paused' });
  await user.order('say', 'And matt');
  await user.order('amend', '--max-cost', '0.0001');
  await user.order('clear');
  expect(await user.goal('say', 'Too late')).toMatchObject({ exitCode: 2 });

  await finishVerify();
  expect(await answer).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('has ended') });
});

test.concurrent('restore and verify keep clear of a goal in a nested or an enclosing workspace', async () => {
  const user = await scenario({ work: ({ text }) => turns([text.includes('later') ? wait(3600) : bash('true')]) });
  const { workspace, goal, goalWith } = user;
  workspace.write({ 'inner/file.txt': 'inner\n' });
  workspace.git('init', '--quiet', 'inner');
  const inner = (...args: string[]) => goalWith({ cwd: join(workspace.path, 'inner') }, ...args);
  const refusal = ({ id }: Status) => ({ exitCode: 2, stderr: expect.stringContaining(`goal pause ${id}`) });
  const unwrapped = async (run: ReturnType<typeof goal>) => {
    const { exitCode, stderr } = await run;
    return { exitCode, stderr: stderr.replace(/\s+/g, ' ') };
  };
  await user.start('it is done', '--check', CHECK);
  await user.reach('met');

  const finishVerify = await beginVerify(user);
  const starting = inner('start', '--json', 'it is later');
  await user.eventually('the message', () => starting.output.stderr.split('\n').some((line) => WAITING.test(line)));
  await finishVerify();
  const nested = await jsonOf<Status>(starting);
  expect(await unwrapped(goal('restore', '--turn', '0'))).toEqual(refusal(nested));
  expect(await unwrapped(goal('verify'))).toEqual(refusal(nested));

  await inner('clear');
  const enclosing = await jsonOf<Status>(goal('start', '--json', 'it is later'));
  expect(await unwrapped(inner('restore', '--turn', '0'))).toEqual(refusal(enclosing));
  await goal('clear');
  expect(await goal('verify', user.view().id)).toMatchObject({ exitCode: 0 });
});
