import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../../../support/eventually.js';
import { nap, put, scene } from './scene.js';

/** The repositories to clone from, as a tar archive. Adding submodules is too slow to repeat for each test. */
let upstream;
beforeAll(() => {
  const { host, root } = scene();
  host(
    `git config --global protocol.file.allow always
    for name in deep lib up; do git init -q -b main $name; git -C $name commit -q --allow-empty -m first; done
    git -C lib submodule -q add ../deep; git -C lib commit -qm deep
    git -C up submodule -q add ../lib vendor/lib; git -C up commit -qm lib; git -C up branch feature
    git -C lib branch other`,
    root,
  );
  upstream = execFileSync('tar', ['-cf', '-', 'deep', 'lib', 'up'], { cwd: root, maxBuffer: Infinity });
});

/** A clone of `up`, which has a branch `feature` and a submodule with one of its own. `tree` is a linked worktree. */
function cloned(name = 'project') {
  const made = scene({ parent: '/var/tmp' });
  execFileSync('tar', ['-xf', '-'], { cwd: made.root, input: upstream });
  made.host(
    `git config --global protocol.file.allow always
    git clone -q up project; [ ${name} = project ] || git -C project worktree add -q ../tree`,
    made.root,
  );
  const top = join(made.root, name);
  return { ...made, ...made.open({ workspace: top }), top, user: (command) => made.host(command, top) };
}

describe.each(['project', 'tree'])('in %s', (name) => {
  test('tracking and new remotes reach the real config, and nothing else does', async () => {
    const { say, run, user, root, workspace } = cloned(name);
    put(join(workspace, '.git/hooks/post-checkout'), '#!/bin/sh\necho "hook$GIT_COMMON_DIR$HUSKY"', 0o755);
    expect(await say('git switch -q feature')).toBe('hook');
    user('git config branch.feature.description mine');
    await say('git branch -m renamed');
    expect(user('git status -sb')).toBe('## renamed...origin/feature');
    await say(`git remote add x ${root}/lib && git fetch -q x && git switch -q other && git branch -D renamed`);
    expect(user('git status -sb | head -1; git config branch.feature.description')).toBe('## other...x/other\nmine');

    const config = user('git config --local --list');
    expect(config).not.toContain('renamed');
    for (const command of ['config core.pager x', `remote set-url origin ${root}/lib`, 'remote add y ext::x']) {
      expect(await run(`git ${command}`)).toMatchObject({ denial: expect.stringContaining('branch tracking') });
    }
    expect(user('git config --local --list')).toBe(config);
  });

  test("a new submodule reaches the user's git without the config and hooks that the goal gave it", async () => {
    const { say, run, user, top } = cloned(name);
    const folder = join(user('git rev-parse --absolute-git-dir'), 'modules/vendor/lib');
    const running =
      say(`git submodule -q update --init --recursive && git -C vendor/lib config core.fsmonitor planted &&
      touch ${folder}/hooks/post-checkout made && until [ -e go ]; do sleep 0.01; done`);
    await eventually('the clone', () => existsSync(join(top, 'made')));
    expect(existsSync(folder)).toBe(false);
    user('touch go');
    await running;

    expect(user('git submodule status --recursive')).toMatch(/^\w+ vendor\/lib .*\n \w+ vendor\/lib\/deep /);
    expect(readFileSync(join(folder, 'config'), 'utf8')).not.toContain('planted');
    expect(existsSync(join(folder, 'hooks/post-checkout'))).toBe(false);
    for (const path of ['config', 'hooks/pre-commit', 'modules/deep/config']) {
      expect((await run(`echo >>${folder}/${path}`)).denial).toContain("git's config and hooks");
    }
    await say('git submodule update --init --recursive && git -C vendor/lib switch -q other');
    expect(user('git -C vendor/lib status -sb')).toBe('## other...origin/other');
  });

  test("the user's worktrees and config change under a running server, and stay out of the goal's reach", async () => {
    const { say, run, user, shell, host, workspace } = cloned(name);
    const pid = await say(`${nap()} & echo $!`);
    user('git worktree add -q ../gone; git worktree remove ../gone; git worktree add -q ../other; git config a.b c');
    // As with another goal's worktree, which this one cannot see.
    user('mv ../other ../unseen');
    const other = join(workspace, '.git/worktrees/other');
    await run('git worktree prune');
    expect((await run(`echo /tmp >${other}/commondir`)).denial).toContain('other worktrees');
    expect((await run(`rm ${other}/HEAD || echo >>${workspace}/.git/config`)).exitCode).toBe(1);
    expect(await say(`kill -0 ${pid} && git gc -q && git config a.b`)).toBe('c');
    await say('git worktree add -q /tmp/own && git -C /tmp/own commit -q --allow-empty -m own');
    await say('git worktree remove /tmp/own');
    await shell.close();
    host('mv ../unseen ../other; git worktree remove ../other; [ ! -e ../tree ] || git worktree remove ../tree');
  });
});

test("neither side's changes are lost when the user edits the config meanwhile", async () => {
  const { say, shell, user, root } = cloned();
  const mine = 'for n in $(seq 30); do until git config mine.k$n v 2>/dev/null; do :; done; sleep 0.01; done';
  await Promise.all([
    say(`for n in 1 2 3 4; do git remote add r$n ${root}/lib || exit; done`),
    say(mine, { outside: true }),
  ]);
  await shell.close();
  expect(user('git config --get-regexp ^mine | wc -l; git remote | xargs')).toBe('30\norigin r1 r2 r3 r4');
});

test('a submodule that the user initialises meanwhile is shown, and locked', async () => {
  const { say, run, user } = cloned();
  await say('true');
  user('git submodule -q update --init');
  expect(await say('git -C vendor/lib log -1 --format=%s')).toBe('deep');
  expect((await run('echo >>.git/modules/vendor/lib/config')).exitCode).toBe(1);
});

test('a relative include still counts while git works on the copy of the config', async () => {
  const { say, user } = cloned();
  user('git config include.path ../team; git config --file team branch.autoSetupRebase always');
  await say('git switch -q feature');
  expect(user('git config branch.feature.rebase')).toBe('true');
});
