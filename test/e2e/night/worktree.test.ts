import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import {
  askUser,
  bash,
  gate,
  inOrder,
  jsonOf,
  met,
  notMet,
  type Status,
  together,
  turns,
  useStack,
} from '../../support/e2e.js';
import { inTerminal } from '../../support/terminal.js';

const scenario = useStack('shared');
const SECRET = 'sk_live_0123456789abcdefghijklmn';

test('a worktree is set up to run the checks on its own files, and only its work is committed', async () => {
  const scene = await scenario({
    files: {
      '.gitignore': '.env\ndist\nbig.bin\nconfig/local\n',
      '.gitattributes': '*.txt filter=mark\n',
      '.goal.toml': 'check = "answer"\nprotect = "bin"\nsetup = "mkdir node_modules && touch node_modules/a stamp"\n',
      'bin/answer': '#!/bin/sh\ngrep -q 42 "$(dirname "$0")/../answer.txt"\n',
      'answer.txt': '41\n',
    },
    work: () =>
      turns([
        together(bash('git stash'), bash('git checkout -B main'), bash('git branch mine && git branch -D mine')),
        bash(`ls -A . config/local; cat .env ${scene.workspace.path}/.env`),
        bash(
          'git switch -q -c side; echo 42 > answer.txt; echo > .gitignore; touch "$(git rev-parse --git-path index.lock)"',
        ),
      ]),
  });
  const { workspace, stack, model, goal } = scene;
  const trace = join(stack.userHome, `trace-${Date.now()}`);
  workspace.write({
    '.env': `STRIPE_KEY=${SECRET}\n`,
    'dist/old.js': '',
    'big.bin': 'x'.repeat(2 ** 21),
    'config/local/db.yml': '',
    '.gitignore': `${workspace.read('.gitignore')}local.json\n`,
    'local.json': '',
  });
  for (const hook of ['post-checkout', 'pre-commit', 'post-commit', 'reference-transaction'])
    workspace.write({ [`.git/hooks/${hook}`]: `#!/bin/sh\necho ${hook} >> ${trace}; true\n` });
  workspace.git('config', 'filter.mark.clean', `tee /tmp/seen; grep -q 42 /tmp/seen && echo filter >> ${trace}; true`);
  scene.env!.PATH = `${workspace.path}/bin:${stack.env.PATH}`;

  const { stdout } = await goal('start', 'the answer is right', '--worktree', '--wait');
  const { branch, state, aftermath } = await scene.status();

  expect(stdout).toMatch(
    /Branch +goal\/\w{6}-answer-right, from main.*\.goal\.toml check: answer.*Copied +\.env, config\/local\/db\.yml\n/s,
  );
  expect(stdout).toMatch(/Baseline +✗ answer.*git merge goal\/.*gh pr create .*--base main --head goal\/\S+\n$/s);
  expect([state, aftermath]).toMatchObject([
    'met',
    { changes: { files: expect.not.arrayContaining([{ path: 'stamp' }]) } },
  ]);
  const [listing] = model.requestsOf('work')[2].results;
  expect(model.requestsOf('work')[1].results).toMatchObject([
    { text: expect.stringContaining('stash is shared') },
    { text: expect.stringContaining("main is not this goal's") },
    { isError: false },
  ]);
  expect(listing.text).toMatch(/stamp.*db\.yml.*No such file/s);
  expect(listing.text).not.toMatch(/dist|big\.bin|sk_live/);
  expect(existsSync(trace)).toBe(false);
  expect(workspace.git('diff', '--name-only', 'main', String(branch))).toBe('.gitignore\nanswer.txt');
  expect(workspace.git('log', '-1', '--format=%B', String(branch))).toMatch(
    /^the answer is right\n\nDone in 1 turn\..*`answer` passes\n\nGoal: /s,
  );
  expect(workspace.git('log', '-1', '--format=%s', 'side')).toBe('Start');
  expect(workspace.read('answer.txt')).toBe('41\n');
});

test('a failing set-up blocks before anything is spent, and a deleted worktree is made again with its work', async () => {
  const { finish, goal, until, model, workspace } = await scenario({
    files: { '.gitignore': 'ready\n' },
    work: turns(
      [bash('echo kept > kept.txt'), askUser('Go on?'), bash('show kept.txt ready')],
      [bash('touch more.txt')],
    ),
  });
  const blocked = await finish('it is done', '--worktree', '--setup', 'echo No such package; exit 3');
  expect(blocked).toMatchObject({
    state: 'blocked',
    reason: expect.stringMatching(/exit 3.*No such package.*--setup/s),
  });
  expect(model.requests).toEqual([]);

  await goal(
    'resume',
    '--setup',
    'echo set up > ready; mkdir -p $GOAL_TOOLS/npm/bin; ln -sf /bin/cat $GOAL_TOOLS/npm/bin/show',
  );
  await until('needs_answer');
  rmSync(blocked.workspace, { recursive: true });
  await goal('say', 'Yes.');
  expect(await until('blocked')).toMatchObject({ reason: expect.stringMatching(/was deleted.*goal resume/) });
  expect(await goal('resume')).toMatchObject({ exitCode: 0, stderr: '' });
  await until('met');

  expect(model.requestsOf('work').at(-1)?.results[0].text).toContain('kept\nset up');
  expect(workspace.git('show', `${String(blocked.branch)}:kept.txt`)).toBe('kept');

  workspace.git('worktree', 'remove', blocked.workspace);
  await goal('say', 'Also do more');
  await until(({ state, turns: count }) => state === 'met' && count === 2);
  expect(workspace.git('log', '--format=%s', '--name-only', `main..${String(blocked.branch)}`)).toBe(
    'Also do more\n\nmore.txt\nit is done\n\nkept.txt',
  );
});

test('a goal that is cleared after its worktree was deleted still leaves its work on the branch', async () => {
  const { finish, goal, workspace } = await scenario({ work: turns([bash('echo new > new.txt'), askUser('Go on?')]) });
  const { branch, workspace: path } = await finish('it is done', '--worktree');
  rmSync(path, { recursive: true });
  await goal('clear');
  expect([workspace.git('show', `${String(branch)}:new.txt`), existsSync(path)]).toEqual(['new', false]);

  workspace.git('merge', '--quiet', String(branch));
  expect((await goal('status')).stdout).toMatch(/new\.txt.*has been merged/s);
});

test("another branch that the user checks out in a worktree is never taken for the goal's work", async () => {
  const { finish, goal, until, workspace } = await scenario({ work: turns([askUser('Go on?')]) });
  const { branch, workspace: path } = await finish('it is done', '--worktree');
  workspace.git('-C', path, 'switch', '--quiet', '--create', 'mine');
  writeFileSync(join(path, 'mine.txt'), '');
  await goal('say', 'Yes.');
  await until('blocked');
  await goal('clear');
  expect(await until('cleared')).toMatchObject({ commit: { problem: expect.stringContaining('branch mine') } });
  expect(workspace.git('log', '--format=%s', String(branch), 'mine')).toBe('Start');
});

test('work that the goal did on top of another commit undoes nothing, and the commits that it left are kept', async () => {
  const { finish, workspace } = await scenario({
    work: turns([bash('git commit -q --allow-empty -m Early; git switch -q --detach HEAD~2; touch fix.txt')]),
  });
  workspace.write({ 'mine.txt': '' });
  workspace.git('add', 'mine.txt');
  workspace.git('commit', '--quiet', '--message', 'Mine');
  const { commit } = await finish('it is done', '--branch', 'fix');

  workspace.git('merge', '--quiet', '--no-edit', 'fix');
  expect(workspace.git('ls-files')).toBe('README.md\nfix.txt\nmine.txt');
  const aside = /on (fix-\w+)/.exec(JSON.stringify(commit))?.[1];
  expect(workspace.git('log', '-1', '--format=%s', String(aside))).toBe('Early');
});

test('prune removes a clean worktree and a merged branch, and nothing else', async () => {
  const { finish, goal, workspace } = await scenario({ work: turns([bash('echo $RANDOM > "$(basename "$PWD")"')]) });
  const goals: Status[] = [];
  for (const name of ['merged', 'unmerged', 'edited']) goals.push(await finish(name, '--branch', name));
  workspace.git('merge', '--quiet', 'merged');
  writeFileSync(join(goals[2].workspace, 'mine.txt'), 'Mine.\n');

  const kept = [];
  for (const { id } of goals) kept.push((await jsonOf<{ kept: unknown[] }>(goal('prune', id, '--yes', '--json'))).kept);

  expect(kept).toMatchObject([
    [],
    [{ branch: 'unmerged', worktree: null }],
    [{ worktree: { reason: expect.stringContaining('mine.txt') } }],
  ]);
  expect(goals.map(({ workspace: path }) => existsSync(path))).toEqual([false, false, true]);
  expect(readFileSync(join(goals[2].workspace, 'mine.txt'), 'utf8')).toBe('Mine.\n');
  expect(workspace.git('branch', '--format=%(refname:short)')).toBe('edited\nmain\nunmerged');
  expect((await goal('start', 'x', '--after', goals[0].id)).stderr).toMatch(/No goal has the id.*pruned/s);
});

test('in the checkout, a terminal asks about the active goal, and a follower waits until that one is met', async () => {
  const held = gate();
  const scene = await scenario({
    work: held.hold(turns([bash('echo done')])),
    verdict: inOrder(notMet('More'), met()),
  });
  const { start, until, goal, workspace } = scene;
  const first = await start('the first is done', '--max-turns', '1');
  const terminal = inTerminal(scene, 'goal start "the second is done"');
  await terminal.shows('[w]orktree');
  terminal.type('a\n');
  expect(await terminal.exitCode).toBe(0);
  const id = /Goal +(\S+) +queued/.exec(terminal.text())?.[1];

  held.release();
  expect(await until('blocked', { id })).toMatchObject({
    reason: expect.stringContaining('reached its turn cap'),
    elapsedMs: 0,
  });
  expect((await goal('prune', first.id, '--yes')).stderr).toContain('is to start from');
  await goal('resume', first.id, '--max-turns', '2');
  expect(await until('met', { id })).toMatchObject({ workspace: workspace.path, branch: null, after: first.id });
});

test('what cannot work is refused with its cause and fix, and leaves nothing', async () => {
  const { goal, workspace, stack, goalWith } = await scenario();
  const [plain, unborn] = [stack.workspace({ git: false }), stack.workspace({ git: false })];
  unborn.git('init', '--quiet');
  const withSubmodule = stack.workspace({ files: { '.gitmodules': '' } });
  withSubmodule.git('update-index', '--add', '--cacheinfo', `160000,${workspace.git('rev-parse', 'HEAD')},vendor/lib`);
  withSubmodule.git('commit', '--quiet', '--message', 'Add a submodule');
  const startIn = ({ path }: { path: string }) => goalWith({ cwd: path }, 'start', 'x', '--worktree');

  const refusals = await Promise.all([
    startIn(plain),
    startIn(unborn),
    startIn(withSubmodule),
    goal('start', 'x', '--branch', 'main'),
    goal('start', 'x', '--branch', 'main/below'),
    goal('start', '--queue', '--check', `make -C ${workspace.path}`),
    goal('start', ' Status '),
  ]);

  expect(refusals).toMatchObject(
    [
      /not a git repository.*git init/,
      /no commit/,
      /submodules \(vendor\/lib\).*--setup/,
      /exists already.*--branch/,
      /could not be made.*--branch/s,
      /not the goal's.*relative/,
      /name of a command/,
    ].map((cause) => ({ exitCode: 2, stderr: expect.stringMatching(cause) })),
  );
  expect([workspace.git('branch'), workspace.git('worktree', 'list').split('\n').length]).toEqual(['* main', 1]);
});
