import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { layoutOf } from '../../../../activities/sandbox/shell/layout.js';
import { put, scene } from './scene.js';

const INIT = 'git init -q -b main; git commit -q --allow-empty -m first';
const COMMIT = 'echo a >a && git add a && git commit -qm second && git log -1 --format=%an';

test('git init works, and nothing else is left in the workspace', async () => {
  const { open, workspace } = scene();
  const { shell, say } = open();
  expect(await say(`git init -q && ${COMMIT}`)).toBe('Scratch');
  await shell.close();
  expect(readdirSync(workspace).sort()).toEqual(['.git', 'a']);
});

test("a commit has the user's name, even if the user signs commits", async () => {
  const { open, host } = scene();
  host(`${INIT}; git config --global commit.gpgsign true`);
  expect(await open().say(`git checkout -qb side && ${COMMIT} && git gc -q`)).toBe('Scratch');
  expect(host('git log -1 --format=%s; git status --short')).toBe('second');
});

test('config, hooks and commondir cannot be changed', async () => {
  const { open, host, workspace } = scene();
  host(`${INIT}; rm -r .git/hooks; git config extensions.worktreeConfig true`);
  const config = readFileSync(join(workspace, '.git/config'), 'utf8');
  const { run, files } = open();
  for (const command of ['git config core.pager evil', 'touch .git/hooks/pre-commit', 'echo /tmp >.git/commondir']) {
    expect((await run(command)).denial).toContain("git's config and hooks");
  }
  for (const command of ['mv .git old', 'mv .git/hooks .git/old', 'rm .git/config', 'echo >.git/config.worktree']) {
    expect((await run(command)).exitCode).toBe(1);
  }
  for (const path of ['.git/config', '.git/hooks/pre-commit', '.git/commondir']) {
    expect((await files.write({ path, content: 'evil' }, workspace)).isError).toBe(true);
  }
  expect(readFileSync(join(workspace, '.git/config'), 'utf8')).toBe(config);
  expect(existsSync(join(workspace, '.git/commondir'))).toBe(false);
  expect(readdirSync(join(workspace, '.git/hooks'))).toEqual([]);
});

test('the config stays locked after git has rewritten it from outside', async () => {
  const { open, host } = scene();
  host(INIT);
  const { run, say } = open();
  await say('true');
  await say('git config a.b c && git config a.b d', { outside: true });
  expect((await run('git config core.pager evil')).exitCode).not.toBe(0);
  expect(await say('git config a.b')).toBe('d');
});

test('a repository that was made to look broken is still locked in the next shell', async () => {
  const { open, host } = scene();
  host(INIT);
  await open().say('mv .git/HEAD .git/aside');
  expect((await open().run('echo >>.git/config')).exitCode).toBe(1);
});

test('a worktree can commit, but not redirect itself or touch the main checkout', async () => {
  const { open, host, root } = scene();
  host(`${INIT}; git worktree add -q ../tree`);
  const { run, say } = open({ workspace: join(root, 'tree') });
  expect(await say(COMMIT)).toBe('Scratch');
  expect(host('git log -1 --format=%s tree')).toBe('second');
  for (const path of ['.git', '../project/.git/worktrees/tree/commondir', '../project/.git/config', '../project/a']) {
    expect((await run(`echo x >${path}`)).exitCode).toBe(1);
  }
});

test('a submodule can commit, from above or as the workspace, and its config is locked', async () => {
  const { open, host, root, workspace } = scene();
  host(`mkdir lib; cd lib; ${INIT}`, root);
  host(`${INIT}; git -c protocol.file.allow=always submodule add -q ../lib vendor/lib`);
  const above = open();
  expect(await above.say(`cd vendor/lib; ${COMMIT}`)).toBe('Scratch');
  expect((await above.run('git -C vendor/lib config core.pager evil')).exitCode).not.toBe(0);
  expect((await above.run('mv .git/modules/vendor .git/modules/old')).exitCode).toBe(1);
  await open({ workspace: join(workspace, 'vendor/lib') }).say('git commit -q --allow-empty -m third');
});

test('a .git file that names another repository grants nothing', () => {
  const { policy, host, root, workspace } = scene();
  host(`mkdir other; cd other; ${INIT}; git worktree add -q ../tree`, root);
  for (const target of ['other/.git', 'other/.git/worktrees/tree', 'user']) {
    put(join(workspace, '.git'), `gitdir: ${join(root, target)}\n`);
    expect(layoutOf(policy()).writable).toEqual([workspace]);
  }
});
