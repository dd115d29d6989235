// Tests that kill, stop or measure the worker. They are together so that they need only one stack of their own.
import { execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, jest, test } from '@jest/globals';
import { inStep } from '../support/in-step.js';
import {
  addOrigin,
  askUser,
  bash,
  gate,
  httpError,
  inOrder,
  jsonOf,
  linesOf,
  met,
  newMarker,
  processesWith,
  standIn,
  type Steered,
  turns,
  useSteering,
  wait,
} from '../support/steered.js';
import { CHECK, FIX, PROJECT } from './verdict/project.js';

const scenario = useSteering();
// A test that is in step with others also waits for the slowest of them.
jest.setTimeout(120_000);

const residentMb = (pid: number) => Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) / 1024;

test('a flood, binary output, a read of stdin and an endless command cost no memory and hang nothing', async () => {
  const steps = [
    bash('yes "a line of a flood" | head -c 500000000; echo; echo the last words; exit 3'),
    bash(String.raw`printf '\0\377\376\355\240\200'; head -c 100000 /dev/urandom`),
    bash('cat; read -r line; echo "read gave $?"'),
    bash('echo so far; while :; do sleep 1; done', { timeout_seconds: 2 }),
  ];
  const sizes: number[] = [];
  const { goal, model, stack } = await scenario();
  const { workerPid } = await stack.up();
  model.script.work = () => {
    sizes.push(residentMb(workerPid));
    return turns(steps);
  };

  expect((await goal('start', 'x', '--wait')).exitCode).toBe(0);

  const [flood, binary, stdin, endless] = model.requestsOf('work').flatMap(({ results }) => results);
  expect(flood?.text.slice(-300)).toMatch(/the last words.*exit code 3/is);
  expect(Math.max(flood?.text.length ?? Infinity, binary?.text.length ?? Infinity)).toBeLessThan(50_000);
  expect(stdin?.text).toContain('read gave 1');
  expect(endless?.text).toMatch(/so far.*timeout of 2s/is);
  expect(Math.max(...sizes) - (sizes[0] ?? 0)).toBeLessThan(100);
});

describe('when the worker is killed', () => {
  const { joined, once } = inStep();

  test.concurrent(
    'push, wait, red, fix, push, wait across a restart, green, met',
    joined(async () => {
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
      await once(user.killWorker);
      expect([await finishRun(), origin.subject()]).toEqual([7, 'Answer 42']);

      expect(await user.reach('met')).toMatchObject({ turns: 1, criteria: [{ met: true }] });
      expect([origin.pushes(), user.journal('approval')]).toEqual([2, []]);
      expect(
        user.requests('verdict')[0].evidence.filter(({ kind, stale }) => kind === 'command' && !stale),
      ).toHaveLength(1);
      expect((await user.goal('report')).stdout).toMatch(/The goal was met[^]*success/);
    }),
  );

  test.concurrent(
    'the notifier runs once for each need and once at the end, with the status on stdin',
    joined(async () => {
      const outside = bash('true', { outside_sandbox: true });
      const user = await scenario({ work: inOrder(httpError(401), turns([outside, outside, askUser('Which?')])) });
      const file = join(user.elsewhere(), 'notices');
      const notices = () => linesOf(file).map((line) => JSON.parse(line));
      const notice = (number: number) => user.eventually(`notice ${number}`, () => notices().length >= number);
      const id = await user.start('it is done', '--notify', `test -z "$ANTHROPIC_API_KEY" && cat >> ${file}`);

      await notice(1);
      await user.order('resume');
      await notice(2);
      await once(user.killWorker);
      await user.order('amend', '--max-turns', '9');
      await user.order('say', 'Take care');
      await user.order('approve');
      await notice(3);
      await user.order('deny');
      await notice(4);
      await user.order('say', 'That one');
      await notice(5);
      expect(notices()).toMatchObject([
        { id, state: 'blocked' },
        { state: 'needs_approval', pending: { id: 'a1', command: 'true' } },
        { state: 'needs_approval', pending: { id: 'a2' } },
        { state: 'needs_answer', pending: { question: 'Which?' } },
        { state: 'met', turns: 1 },
      ]);
    }),
  );

  test.concurrent(
    'an audit goes on after a crash, knowing that its view is fresh, and must answer after 30 steps',
    joined(async () => {
      const held = gate();
      const user = await scenario({
        audit: ({ step, body }) => (body.tool_choice ? met() : step === 2 ? held.hold(bash('ls')) : bash('touch made')),
      });
      await user.start('it is done');
      await held.reached;
      await once(user.killWorker);
      held.release();
      await user.reach('met');
      expect(user.requests('audit').find(({ step }) => step === 3)?.latest).toContain('this is a fresh copy');
      expect(user.requests('audit').at(-1)?.step).toBe(31);
    }),
  );

  test.concurrent(
    'status shows the checks as they now are, and an audit command that a crash cuts off is not run again',
    joined(async () => {
      const marker = newMarker();
      const user = await scenario({
        files: PROJECT,
        work: turns([FIX]),
        audit: turns([bash(`sleep ${marker}`), met()]),
      });
      await user.start(...CHECK);
      await user.eventually('the command', () => processesWith(marker).length > 0);
      await user.reach(({ state, checks }) => state === 'evaluating' && checks[0].exitCode === 0);
      await once(user.killWorker);
      expect(await user.reach('met')).toMatchObject({ audited: true });
      expect(user.requests('audit').at(-1)?.latest).toContain('it was not run again');
    }),
  );
});

describe('when the stack is stopped', () => {
  const { joined, once } = inStep();

  /** Stops the stack. No test goes on, and so starts it again, until each has done its `meanwhile`. */
  async function whileDown({ goal }: Steered, meanwhile?: () => Promise<void>) {
    await once(() => goal('down'));
    await meanwhile?.();
    await once(async () => {});
  }

  test.concurrent(
    'actions that are given with no worker alive are kept, in order',
    joined(async () => {
      const user = await scenario({ work: turns([bash('touch ran', { outside_sandbox: true })]) });
      await user.start('it is done');
      await user.approval(1);
      await whileDown(user, async () => {
        expect((await user.goal('say', 'First word')).stderr).toContain('No worker is alive');
        await user.order('amend', '--max-turns', '7');
        await user.order('amend', '--max-turns', '9');
        await user.order('approve');
        await user.order('amend', '--check', 'true');
        await user.order('say', 'Second word');
        expect(await user.order('pause')).toMatchObject({ state: 'paused', workerPid: null });
        expect(user.workspace.has('ran')).toBe(false);
      });

      await user.order('resume');
      expect(await user.reach('met')).toMatchObject({ caps: { turns: 9 }, checks: [{ exitCode: 0 }] });
      expect(user.requests()[1].latest).toMatch(/exit code 0[^]*First word[^]*Second word[^]*amended/);
    }),
  );

  test.concurrent(
    'a push waits for approval through a restart, then happens once',
    joined(async () => {
      const push = 'git push origin main';
      const user = await scenario({
        work: turns([bash('git commit --quiet --allow-empty --message Ours'), bash(push)]),
      });
      const origin = addOrigin(user);
      await user.start('it is pushed');
      const before = await user.approval(1);
      expect(before.pending).toMatchObject({ category: 'Publishing', command: push, outsideSandbox: true });
      const { stdout } = await user.goal('status');
      expect(stdout).toMatch(/1 commit.*origin[^]*OUTSIDE the sandbox[^]*git push origin main[^]*goal approve/);

      await whileDown(user);
      await user.stack.up();
      const { state, pending, elapsedMs, usage } = before;
      expect(await user.status()).toMatchObject({ state, pending, elapsedMs, usage });
      expect(origin.pushes()).toBe(0);

      await user.order('approve');
      await user.reach('met');
      expect([origin.pushes(), origin.subject(), user.requests().length]).toEqual([1, 'Ours', 3]);
      const report = (await user.goal('report')).stdout;
      expect(report).toContain(`approved: ${push}`);
      expect(report).toMatch(/outside the sandbox\s+- `git push origin main/);
    }),
  );

  test.concurrent(
    'an edit between a cap and its resume, with the stack down, has a copy even if its loss is approved',
    joined(async () => {
      const user = await scenario({
        files: { 'lib.js': 'lib\n' },
        work: turns([bash('true')], [bash('git reset --hard && git clean -fd')]),
        verdict: inOrder(met({ unmet: ['C1'] }), met()),
      });
      await user.start('it is done', '--max-turns', '1');
      await user.reach('turn_cap');
      user.workspace.write({ 'lib.js': 'mine\n', 'ideas.md': 'ideas\n' });
      await whileDown(user);
      await user.order('resume', '--max-turns', '2');
      await user.approval(1);
      await user.order('approve');
      await user.reach('met');
      expect([user.workspace.read('lib.js'), user.workspace.has('ideas.md')]).toEqual(['lib\n', false]);

      const copies = await jsonOf<{ id: string }[]>(user.goal('restore', '--copies', '--json'));
      for (const { id } of copies) await user.order('restore', '--copy', id);
      expect([user.workspace.read('lib.js'), user.workspace.read('ideas.md')]).toEqual(['mine\n', 'ideas\n']);
    }),
  );

  test.concurrent(
    'the history of a goal that is pruned meanwhile goes once the stack is back',
    joined(async () => {
      const user = await scenario({ work: turns([bash('true')]) });
      const id = await user.start('it is done');
      await user.reach('met');
      await whileDown(user, async () => {
        expect((await user.goal('prune', id, '--yes')).stderr).toContain('Temporal still has');
      });

      const { workflow } = await user.stack.temporal();
      const runs = () => workflow.list({ query: `WorkflowId = "${id}"` })[Symbol.asyncIterator]();
      await user.eventually('the history to go', async () => (await runs().next()).done);
      expect(await jsonOf(user.goal('list', '--json'))).not.toContainEqual(expect.objectContaining({ id }));
    }),
  );
});

test('a hanging notifier holds nothing up, and ends with the worker', async () => {
  const marker = newMarker();
  const user = await scenario({ work: turns([askUser('Which?')]) });
  await user.start('--check', 'true', '--notify', `sleep ${marker}; true`);
  await user.reach('needs_answer');
  await user.order('say', 'That one');
  expect(await user.reach('met')).toMatchObject({ turns: 1 });
  await user.eventually('a notifier that still hangs', () => processesWith(marker).length > 0);
  await user.goal('down');
  await user.eventually('the notifiers to end', () => processesWith(marker).length === 0, 5000);
});
