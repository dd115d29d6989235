import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { readActions } from '../../../activities/store/actions.js';
import { detailsOf } from '../../../workflows/ui/details.js';
import {
  bash,
  criteria,
  gate,
  inOrder,
  jsonOf,
  linesOf,
  met,
  type Run,
  type Status,
  text,
  turns,
  useSteering,
  wait,
} from '../../support/steered.js';

const scenario = useSteering('shared');
const TOKEN = 'q8Zr2LmX7vB4nT9cK5wY';

async function said(run: Run): Promise<string> {
  const { exitCode, stdout, stderr } = await run;
  return `${exitCode} ${stdout} ${stderr}`.replace(/\s+/g, ' ');
}

test.concurrent('say and amend reopen an ended goal as it was, and a refusal stores nothing', async () => {
  const blue = gate();
  const user = await scenario({
    files: { kept: 'as found\n' },
    criteria: inOrder(criteria(['It is red.']), criteria(['The door is red.']), blue.hold(criteria(['It is blue.']))),
    work: turns([bash('echo first turn')], [bash('echo more >> kept')], [bash('echo as found > kept')], [bash('true')]),
  });
  const id = await user.start('it is red', '--check', 'true', '--protect', 'kept', '--max-turns', '1');
  await user.reach('met');

  const words = `Also the door, with ${TOKEN}`;
  const say = (...flags: string[]) => said(user.goalWith({ env: { PAINT_TOKEN: TOKEN } }, 'say', words, ...flags));
  expect(await say()).toMatch(/^2 .*repeat this `goal say` with --max-turns added/);
  expect(await said(user.goal('say', 'stop', '--max-turns', '9'))).toMatch(/^2 .*It has ended/);
  expect(readActions(user.stack.folderOf(id))).toHaveLength(1);

  expect(await say('--max-turns', '3')).toMatch(/^0 Reopened goal/);
  expect(await user.reach('met')).toMatchObject({ turns: 3, criteria: [{ met: true }, { id: 'C2', met: true }] });
  expect(user.requests()[2].text).toMatch(/first turn[^]*Also the door, with \[redacted PAINT_TOKEN\]/);
  expect(user.requests('verdict')[1].text).toContain('Also the door');
  expect(user.journal('evaluation')[1].evaluation).toMatchObject({
    changedProtected: ['kept (modified)'],
    checks: [{ command: 'true' }],
  });
  expect(JSON.stringify(readActions(user.stack.folderOf(id)))).not.toContain(TOKEN);

  expect(await said(user.goal('amend', '--max-turns', '9'))).toMatch(/^0 .*9 turns.*does not run again until/);
  expect(await user.order('amend', '--condition', 'it is blue')).toMatchObject({
    state: 'working',
    reason: null,
    criteria: [{ met: null }, { met: null }],
  });
  blue.release();
  expect(await user.reach('met')).toMatchObject({ turns: 4, criteria: [{ text: 'It is blue.' }] });
});

test.concurrent('a forgotten --env is named, and amend gives a running goal more access and protection', async () => {
  const midway = gate();
  const user = await scenario({
    env: { DB_TOKEN: 'the-value-at-the-start' },
    files: { kept: 'as found\n', 'check.sh': 'test -n "$DB_TOKEN" || { echo "no DB_TOKEN"; exit 1; }\n' },
    work: turns(
      [bash('echo more >> kept'), midway.hold(bash('true')), bash('echo "$DB_TOKEN $LATE_TOKEN" | tee "$SHARED/seen"')],
      [bash('echo as found > kept')],
    ),
  });
  const shared = (user.env.SHARED = user.elsewhere());
  const following = user.goal('start', 'it is done', '--check', 'sh check.sh', '--wait');
  await midway.reached;
  const { id } = await user.status();
  const advice = `names DB_TOKEN, which is withheld from commands. To let it in: \`goal amend ${id.slice(0, 6)} --env DB_TOKEN\``;
  expect(await said(user.goal('status'))).toContain(advice);

  const flags = ['--env', 'DB_TOKEN', '--env', 'LATE_TOKEN', '--write', shared, '--protect', 'kept'];
  const env = { LATE_TOKEN: TOKEN, DB_TOKEN: undefined, ANTHROPIC_API_KEY: undefined };
  const notify = ['--notify', `cat > ${shared}/notified`, '--evaluator-model', 'claude-opus-5-5'];
  const amended = await jsonOf<Status>(user.goalWith({ env }, 'amend', '--json', ...flags, ...notify));
  expect(amended).toMatchObject({ checksLack: [], evaluatorModel: 'claude-opus-5-5' });
  midway.release();

  const output = await said(following);
  expect(output).toContain(advice);
  expect(output).toMatch(/^0 .*Baseline ✗.*Baseline ✓.*Turn 1 not met.*kept \(modified\).*Turn 2 met/);
  expect(linesOf(join(shared, 'seen'))).toEqual([`the-value-at-the-start ${TOKEN}`]);
  expect(user.requests()[2].latest).toMatch(/put it back[^]*Variables let in: DB_TOKEN, LATE_TOKEN\nAlso writable/);
  expect(user.requests()[3].latest).toContain('[redacted LATE_TOKEN]');
  expect(user.requests('verdict')[0].text).toContain('partway through the work it passed');
  expect(JSON.stringify([user.model.requests.map((request) => request.text), user.stack.journalOf(id)])).not.toContain(
    TOKEN,
  );
  await user.eventually('the notifier', () => linesOf(join(shared, 'notified')).length);
});

test.concurrent('a check that cannot start names its variable, and resume keeps what amend let in', async () => {
  const user = await scenario({ env: { DB_TOKEN: 'the-value-at-the-start' } });
  const started = await said(user.goal('start', '--detach', '--check', ': "${DB_TOKEN:?}"'));
  expect(started).toContain('To let it in: `goal amend --env DB_TOKEN`');
  expect((await user.until(({ pending }) => pending)).pending).toMatchObject({
    question: expect.stringMatching(/goal amend \w{6} --env DB_TOKEN/),
  });

  await user.order('pause');
  await jsonOf(user.goalWith({ env: { DB_TOKEN: TOKEN } }, 'amend', '--json', '--env', 'DB_TOKEN'));
  const check = `test "\${#DB_TOKEN}" = ${TOKEN.length}`;
  await jsonOf(user.goalWith({ env: { DB_TOKEN: undefined } }, 'resume', '--json', '--check', check));
  expect(await said(user.goal('watch'))).toMatch(/^0 .*Turn 1 met/);
});

test.concurrent('a goal that is cleared before its first verdict never shows the baseline as its result', async () => {
  const [closing, audit] = [gate(), gate()];
  const user = await scenario({
    work: ({ text: told }) => {
      if (told.includes('something else')) return wait(3600);
      return turns([bash('touch done'), closing.hold(text('Done.')), bash('touch heard')]);
    },
    audit: audit.hold(met()),
  });
  const id = await user.start('it is done', '--check', 'test -e done');
  await closing.reached;
  const cleared = await user.order('clear');
  expect(cleared.checks).toEqual([{ command: 'test -e done', baseline: expect.objectContaining({ exitCode: 1 }) }]);
  expect(await said(user.goal('status'))).toContain('○ test -e done · no result yet; its first run failed');
  expect(detailsOf(cleared)).toContain('no result yet; its first run failed');
  expect(await said(user.goal('report'))).toMatch(/\| failed \(exit 1\) \| not run \|/);

  closing.release();
  await user.order('resume');
  await audit.reached;
  expect(await user.order('clear')).toMatchObject({ turns: 0, checks: [{ exitCode: 0 }] });

  await jsonOf(user.goal('start', '--json', 'something else'));
  expect(await said(user.goal('say', id, 'Mind the edges'))).toMatch(/^2 .*is active in that workspace/);
  await user.order('clear');

  // The turn had ended, and only its verdict was missing. The working model still hears the words first.
  audit.release();
  await user.order('say', id, 'Mind the corners');
  expect(await user.reach('met')).toMatchObject({ turns: 1 });
  expect(user.workspace.has('heard')).toBe(true);
  expect(
    user
      .requests()
      .at(-1)
      ?.text.match(/Mind the \w+/g),
  ).toEqual(['Mind the corners']);
});
