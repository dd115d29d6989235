import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { afterAll, afterEach, describe, expect, test } from '@jest/globals';
import { writeCrashes } from '../../../activities/store/crashes.js';
import { pidOf } from '../../../worker/stack/paths.js';
import { PROJECT, stdioServer } from '../../support/mcp.js';
import {
  askUser,
  bash,
  call,
  eventually,
  gate,
  inOrder,
  isAlive,
  jsonOf,
  met,
  newMarker,
  notMet,
  processesWith,
  processTree,
  Scenario,
  type ScenarioOptions,
  STAND_INS,
  Stack,
  type Status,
  text,
  turns,
  wait,
} from '../../support/e2e.js';
import { type Stage, testWithOneOutage } from './one-outage.js';
import { entriesOf, folderOf, powerOff, send, untilFile } from './parts.js';

const stack = new Stack();
afterAll(() => stack.dispose());

describe('when the worker is killed', () => {
  // It is frozen first, so that a story can damage the files that it holds.
  const kill = { begin: () => send('SIGSTOP', stack, 'worker'), end: () => send('SIGKILL', stack, 'worker') };

  testWithOneOutage(stack, kill, {
    'a command dies with it, and is not run again': (stage) => commandDies(stage),
    'a command with no sandbox dies with it, and is not run again': (stage) => commandDies(stage, '--no-sandbox'),
    'an MCP server dies with its worker and comes back, and its call is not made again': mcpServerDies,
    'a request that is cut off is charged and sent again, and a torn last line is dropped': requestIsCutOff,
    'a damaged journal blocks only its goal, which goes on once the file is put back': journalsAreDamaged,
    'a goal that has now crashed it four times in a row is blocked, until it is resumed': crashesOnceMore,
  });

  async function crashesOnceMore({ scenario, outage }: Stage) {
    const { start, until, goal, workspace } = await scenario({ work: turns([bash('touch begun; sleep 600')]) });
    const { id } = await start('it is done');
    await eventually('the command', () => workspace.has('begun'));
    await outage(() => writeCrashes(folderOf(stack, id), { count: 3, lastedMs: 1000, runningSince: Date.now() }));
    expect((await until('blocked', { id })).reason).toContain('The worker died 4 times in a row');
    await goal('resume');
    await until('met', { id });
  }

  async function commandDies({ scenario, outage }: Stage, ...flags: string[]) {
    const marker = newMarker();
    const { start, until, workspace, model } = await scenario({
      work: turns([bash(`setsid sleep ${marker} & echo once >> ran; sleep ${marker}`), bash('true')]),
    });
    const { id } = await start('it is done', ...flags);
    await eventually('the command', () => workspace.has('ran'));

    await outage();

    await eventually('its processes to end', () => processesWith(marker).length === 0);
    expect(await until('met', { id })).toMatchObject({ turns: 1, usage: { work: { requests: 3 } } });
    expect(workspace.read('ran')).toBe('once\n');
    expect(model.requestsOf('work')[1]?.results).toEqual([
      { isError: true, text: expect.stringContaining('its outcome is unknown') },
    ]);
  }

  async function mcpServerDies({ scenario, outage }: Stage) {
    const marker = newMarker();
    const append = (input: object) => call('mcp__notes__append', input);
    const { start, until, workspace, model } = await scenario({
      files: { '.mcp.json': JSON.stringify({ mcpServers: { notes: stdioServer(marker) } }) },
      work: turns([append({ path: 'first' }), append({ path: 'ran', hang: true }), append({ path: 'later' })]),
    });
    const { id } = await start('it is done', '--mcp', 'notes', '--allow', 'mcp notes append', '--read', PROJECT);
    await eventually('the call', () => workspace.has('ran'));
    const [{ pid: before }] = processesWith(marker);

    await outage();

    await eventually('the server to end', () => processesWith(marker).every(({ pid }) => pid !== before));
    await until('met', { id });
    expect(workspace.read('ran')).toBe('line\n');
    expect(
      model
        .requestsOf('work')
        .slice(2)
        .flatMap(({ results }) => results),
    ).toEqual([
      { isError: true, text: expect.stringContaining('its outcome is unknown') },
      { isError: false, text: expect.stringMatching(/restarted.*\nappended/) },
    ]);
  }

  async function requestIsCutOff({ scenario, outage }: Stage) {
    const { hold, reached, release } = gate();
    const { start, until, model } = await scenario({ work: turns([bash('true'), hold(text('Done.'))]) });
    const { id } = await start('it is done');
    await reached;

    await outage(() => appendFileSync(folderOf(stack, id).journal, '{"type":"reply","role":"work","content":[{"ty'));
    await eventually('the second try', () => model.requestsOf('work').length === 3);
    release();

    expect(await until('met', { id })).toMatchObject({ turns: 1, usage: { work: { requests: 3 } } });
    const [, cutOff, again] = model.requestsOf('work');
    expect(again?.body).toEqual(cutOff?.body);
    expect(entriesOf(stack, id, 'failure').map(({ charge }) => charge.costUsd > 0)).toEqual([true]);
  }

  async function journalsAreDamaged({ scenario, outage }: Stage) {
    const [garbled, shortened, sound] = await Promise.all([
      askingGoal(scenario),
      askingGoal(scenario),
      askingGoal(scenario),
    ]);

    await outage(() => {
      writeFileSync(garbled.journal, garbled.lines.with(2, '\0\0\0').join('\n'));
      writeFileSync(shortened.journal, `${shortened.lines.slice(0, 2).join('\n')}\n`);
    });
    await Promise.all([garbled, shortened, sound].map(({ goal }) => goal('say', 'Yes.')));

    await sound.until('met');
    expect((await garbled.until('blocked')).reason).toContain(`Line 3 of the journal ${garbled.journal} is damaged`);
    expect(await shortened.until('blocked')).toMatchObject({
      reason: expect.stringContaining('lacks requests that the goal has paid for'),
      usage: { work: { requests: 1 } },
    });

    writeFileSync(shortened.journal, shortened.lines.join('\n'));
    await shortened.goal('resume');
    expect(await shortened.until('met')).toMatchObject({ usage: { work: { requests: 3 } } });
    expect(await garbled.goal('clear')).toMatchObject({ exitCode: 0 });
    expect(await garbled.status()).toMatchObject({ state: 'cleared', usage: { work: { requests: 1 } } });
  }

  async function askingGoal(scenario: Stage['scenario']) {
    const user = await scenario({ work: turns([askUser('May I?'), bash('true')]) });
    const { id } = await user.finish('it is done');
    const { journal } = folderOf(user.stack, id);
    return Object.assign(user, { journal, lines: readFileSync(journal, 'utf8').split('\n') });
  }
});

describe('when the power is cut', () => {
  const reboot = { begin: () => powerOff(stack), end: () => stack.up() };

  testWithOneOutage(stack, reboot, {
    'a wait and the counters outlive a reboot': waitGoesOn,
    'a paused goal whose command died with the stack is not charged for the outage': pausedGoalIsNotCharged,
  });

  async function waitGoesOn({ scenario, outage }: Stage) {
    const { start, status, until, workspace } = await scenario({
      work: turns([wait(600, { until: 'test -e go' }), bash('true')]),
    });
    const { id } = await start('it is done');
    const before = await until('waiting', { id });

    await outage(async () => {
      expect(await status(id)).toMatchObject({ state: 'waiting', workerPid: null });
      workspace.write({ go: '' });
    });

    const after = await until('met', { id });
    expect(after).toMatchObject({ turns: 1, usage: { work: { requests: 3 } } });
    expect(after.elapsedMs).toBeGreaterThan(before.elapsedMs);
  }

  async function pausedGoalIsNotCharged({ scenario, outage }: Stage) {
    const { start, goal, until, workspace } = await scenario({ work: turns([bash('touch begun; sleep 600')]) });
    await start('it is done');
    await eventually('the command', () => workspace.has('begun'));
    const paused = await jsonOf<Status>(goal('pause', '--json'));

    await outage();

    expect((await until('paused')).elapsedMs).toBeLessThan(paused.elapsedMs + 500);
  }
});

describe('with no other goal on the stack', () => {
  const scenarios: Scenario[] = [];
  afterEach(() => Promise.all(scenarios.splice(0).map((each) => each.dispose())));

  async function scenario(options: ScenarioOptions) {
    const created = await Scenario.create(stack, options);
    scenarios.push(created);
    return created;
  }

  test('a command does not notice the death of the server or the supervisor', async () => {
    const { start, until, workspace } = await scenario({ work: turns([bash(`touch begun; ${untilFile('go')}`)]) });
    const { id } = await start('it is done');
    await eventually('the command', () => workspace.has('begun'));
    const worker = pidOf(stack.home, 'worker');

    await send('SIGKILL', stack, 'supervisor');
    await send('SIGKILL', stack, 'server');
    workspace.write({ go: '' });

    expect(await until('met', { id })).toMatchObject({ turns: 1, workerPid: worker });
    expect(entriesOf(stack, id, 'result')).toMatchObject([{ ran: { exitCode: 0 } }]);
  });

  test('the machine is kept awake for a waiting goal, by a process that dies with its worker', async () => {
    const { start, goal, until } = await scenario({ work: turns([wait(600)]) });
    const holders = () =>
      processesWith(STAND_INS).flatMap(({ pid, parent }) => (parent === pidOf(stack.home, 'worker') ? pid : []));
    await start('it is done');
    await until('waiting');
    const first = await eventually('a holder', () => holders().length > 0 && holders());
    expect(first).toHaveLength(1);

    await send('SIGKILL', stack, 'worker');
    await eventually('the holder to end', () => processTree(first).length === 0);
    await eventually("the next worker's holder", () => holders().length === 1);

    await goal('pause');
    await eventually('it to let go', () => holders().length === 0);
  });

  test('SIGTERM lets a short command finish, kills a long one, and both goals go on', async () => {
    const marker = newMarker();
    const short = await scenario({ work: turns([bash(`touch begun; ${untilFile('go')}`)]) });
    const long = await scenario({ work: turns([bash(`touch begun; sleep ${marker}`), bash('true')]) });
    const [shortGoal, longGoal] = await Promise.all([short.start('it is done'), long.start('it is done')]);
    await eventually('both commands', () => short.workspace.has('begun') && long.workspace.has('begun'));

    const stops = () => Object.values(stack.logs()).join().split('Worker stopping').length;
    const earlier = stops();
    const worker = await send('SIGTERM', stack, 'worker');
    await eventually('the worker to heed it', () => stops() > earlier);
    short.workspace.write({ go: '' });
    await eventually('the worker to end', () => !isAlive(worker));

    expect(processesWith(marker)).toEqual([]);
    await Promise.all([short.until('met'), long.until('met')]);
    expect(entriesOf(stack, shortGoal.id, 'result')).toMatchObject([{ ran: { exitCode: 0 } }]);
    expect(entriesOf(stack, longGoal.id, 'result')[0]?.content[0]?.text).toContain('its outcome is unknown');
    expect(entriesOf(stack, shortGoal.id, 'failure')).toEqual([]);
  });

  // One test, because each half must wait out the same heartbeat timeout.
  test("after a sleep the new attempt adopts the old one's command, and a dead worker's attempt stays dead", async () => {
    const { start, until, workspace } = await scenario({
      work: turns([bash('touch first; sleep 600')], [bash(`echo once >> second; ${untilFile('go')}`)]),
      verdict: inOrder(notMet('The second step.'), met()),
    });
    const { id } = await start('it is done');
    const workflow = (await stack.temporal()).workflow.getHandle(id);
    const attempts = async () => (await workflow.describe()).raw.pendingActivities?.map(({ attempt }) => attempt);
    await eventually('the first command', () => workspace.has('first'));
    await send('SIGKILL', stack, 'worker');
    await eventually('the second command', () => workspace.has('second'));

    await send('SIGSTOP', stack, 'worker');
    try {
      await eventually('only a second attempt to be left', async () => String(await attempts()) === '2');
    } finally {
      await send('SIGCONT', stack, 'worker');
    }
    await eventually(
      'it to start',
      async () => (await workflow.describe()).raw.pendingActivities?.[0]?.lastStartedTime,
    );
    workspace.write({ go: '' });

    expect(await until('met', { id })).toMatchObject({ turns: 2, usage: { work: { requests: 4 } } });
    expect(workspace.read('second')).toBe('once\n');
    expect(entriesOf(stack, id, 'result').map(({ ran }) => ran?.exitCode)).toEqual([undefined, 0]);
  });
});
