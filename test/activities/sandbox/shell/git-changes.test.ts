import { changesBetween, harmlessChanges, parseConfig } from '../../../../activities/sandbox/shell/git-changes.js';

const config = (lines: string[]) => parseConfig(lines.map((line) => `${line.replace('=', '\n')}\0`).join(''));
const around = {
  existing: config(['remote.origin.url=https://git.example/a', 'submodule.old.url=https://git.example/old']),
  writable: ['/projects/app.git'],
  base: '/projects/app.git',
};
const NEW = 'remote.x.url=https://git.example/x';

/** Whether the last of the lines is passed on. */
function passes(...lines: string[]): boolean {
  const changes = changesBetween(new Map(), config(lines));
  return harmlessChanges(changes, around).includes(changes.at(-1));
}

test.each([
  'https://git.example/a.git',
  'ssh://git@git.example:22/a',
  'git://[::1]/a',
  'git@git.example:a/b.git',
  '/projects/other',
  'file:///projects/other',
  '../other',
])('%s can be a remote or a submodule', (url) => {
  expect([passes(`remote.x.url=${url}`), passes(`submodule.x.url=${url}`)]).toEqual([true, true]);
});

test.each([
  'ext::sh -c x',
  'helper://host/a',
  'ssh://-oProxyCommand=x/a',
  '-oProxyCommand=x:a',
  'host:-x',
  'https://git.example/a\n[core]',
  'inside',
  '~/a',
  '/projects/app',
  '/projects/app.git/inside',
  'file:///projects/%61pp.git',
  '/projects/app.git/link/../../other',
  '/proc/self/cwd/inside',
])('%j cannot', (url) => {
  expect([passes(`remote.x.url=${url}`), passes(`submodule.x.url=${url}`)]).toEqual([false, false]);
});

test.each([
  [true, ['branch.a.b/c.remote=origin']],
  [true, ['branch.a.merge=refs/heads/a']],
  [true, [NEW, 'branch.a.remote=x']],
  [true, [NEW, 'remote.x.fetch=+refs/heads/*:refs/remotes/x/*']],
  [true, ['submodule.x.update=rebase']],
  [false, ['core.fsmonitor=x']],
  [false, ['include.path=x']],
  [false, ['branch.a.remote=https://git.example/x']],
  [false, ['branch.a.pushremote=origin']],
  [false, ['branch.a.mergeoptions=-s x']],
  [false, ['remote.origin.url=https://git.example/x']],
  [false, ['remote.origin.fetch=+refs/heads/*:refs/remotes/origin/*']],
  [false, ['remote.https://git.example/a.url=https://git.example/x']],
  [false, [NEW, 'remote.x.fetch=+refs/heads/*:refs/heads/*']],
  [false, [NEW, 'remote.x.fetch=+refs/heads/*:refs/remotes/origin/*']],
  [false, [NEW, 'remote.x.uploadpack=x']],
  [false, [NEW, 'remote.x.mirror=true']],
  [false, [NEW, 'remote.x.url=ext::x']],
  [false, ['submodule.old.url=https://git.example/x']],
  [false, ['submodule.x.update=!x']],
  [false, ['submodule.../x.active=true']],
])('passed on: %s, for %j', (expected, lines) => {
  expect(passes(...lines)).toBe(expected);
});
