// What a user sees after an upgrade. It goes through the command line only, so it holds however the inside changes.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { FIXTURES, type GoalName, type HomeWitness } from '../../replay/fixtures.js';
import { PortableHome } from '../../replay/portable-home.js';
import { bash, inOrder, ModelServer, text } from '../../support/e2e.js';

/** What the user does to let each goal go on, what its model must then hear, and the lines that its step writes. */
const UNFINISHED: { name: GoalName; action?: string[]; hears: string; wrote: string }[] = [
  { name: 'mid-turn', hears: 'outcome is unknown', wrote: 'cut\n' },
  { name: 'waiting', hears: 'succeeded', wrote: '' },
  { name: 'approval', action: ['approve'], hears: 'exit code 0', wrote: 'approved\n' },
  { name: 'answer', action: ['say', 'Call it Ada.'], hears: 'Call it Ada.', wrote: '' },
  { name: 'paused', action: ['resume'], hears: 'succeeded', wrote: '' },
];

describe.each(FIXTURES)('the home of $name', (fixture) => {
  const before: HomeWitness = JSON.parse(readFileSync(fixture.homeWitness, 'utf8'));
  const models = new Map<GoalName, ModelServer>();
  let home: PortableHome;
  const read = (name: GoalName, file: string) => readFileSync(join(home.workspace(name), file), 'utf8');

  beforeAll(async () => {
    home = new PortableHome();
    home.unpack(fixture.home);
    for (const { name } of UNFINISHED) {
      const model = await ModelServer.start({ work: inOrder(bash('echo after >> ran'), text('Done.')) });
      models.set(name, model);
      home.modelUrls[name] = model.url;
      // The one change to what was stored: the model server of the recording is gone.
      const caller = join(home.stack.folderOf(before[name].id), 'caller.json');
      writeFileSync(caller, readFileSync(caller, 'utf8').replace(/http:\/\/127\.0\.0\.1:\d+/, model.url));
    }
  });

  afterAll(async () => {
    await home.dispose();
    await Promise.all([...models.values()].map((model) => model.close()));
  });

  test('lists its goals as they were left', async () => {
    const listed: HomeWitness[GoalName][] = JSON.parse(await home.goal('met', 'list', '--json'));
    const states = (goals: typeof listed) => Object.fromEntries(goals.map(({ id, state }) => [id, state]));
    expect(states(listed)).toEqual(states(Object.values(before)));
  });

  test('shows and restores the goal that was met', async () => {
    const { id, state, turns, usage, caps, criteria, elapsedMs } = before.met;
    expect(await home.status('met')).toMatchObject({ id, state, turns, usage, caps, criteria, elapsedMs });
    expect(await home.goal('met', 'logs')).toMatch(/echo first >> ran.*The last line is missing.*echo after >> ran/s);
    expect(await home.goal('met', 'diff')).toMatch(/\+More\..*\+first\n\+second\n\+after/s);
    expect(await home.goal('met', 'diff', '--turn', '1')).toMatch(/\+first$/);
    expect(await home.goal('met', 'report')).toMatch(/the file ran is complete.*grep -q after ran/s);

    const files = () => [read('met', 'ran'), read('met', 'README.md')];
    expect(files()).toEqual(['first\n', '# Sample\n']);
    await home.goal('met', 'restore', '--undo');
    expect(files()).toEqual(['first\nsecond\nafter\n', '# Sample\nMore.\n']);
    await home.goal('met', 'restore', '--turn', '0');
    expect([existsSync(join(home.workspace('met'), 'ran')), read('met', 'README.md')]).toEqual([false, '# Sample\n']);
  });

  describe('once the stack is up', () => {
    beforeAll(async () => {
      for (const name of ['waiting', 'paused'] as const) writeFileSync(join(home.workspace(name), 'go'), '');
      await home.goal('met', 'up');
    });

    test.each(UNFINISHED)(
      'the goal "$name" goes on to met, with its counters, and runs no command twice',
      async ({ name, action, hears, wrote }) => {
        const { id, startedAt, caps, usage, elapsedMs } = before[name];
        if (action) await home.goal(name, ...action);
        const after = await home.until(name, 'met');

        const model = models.get(name)!;
        expect(model.rejections).toEqual([]);
        expect(model.requestsOf('work')[0]?.text).toContain(hears);
        // The criteria stand. They are only looked at again for what the user has said.
        expect(model.requestsOf('criteria').filter(({ text }) => !text.includes('These criteria stand'))).toEqual([]);
        expect(read(name, 'ran')).toBe(`first\nsecond\n${wrote}after\n`);
        expect(after).toMatchObject({ id, startedAt, caps, turns: 2 });
        expect(after.usage).toMatchObject({
          work: { requests: usage.work.requests + 2 },
          evaluator: {
            requests:
              usage.evaluator.requests + model.requestsOf('verdict').length + model.requestsOf('criteria').length,
          },
        });
        expect(after.usage.costUsd).toBeGreaterThan(usage.costUsd);
        // The time since the worker's last sign of life, up to a second, turns out to have been downtime.
        expect(after.elapsedMs).toBeGreaterThan(elapsedMs - 1000);
      },
      90_000,
    );
  });
});
