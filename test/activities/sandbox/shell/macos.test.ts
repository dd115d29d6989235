// The code for macOS, run on any system. Elsewhere than on a Mac, a stand-in for sandbox-exec keeps the profile and
// confines nothing.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePrivateTmp } from '../../../../activities/sandbox/shell/private-tmp.js';
import { openHome } from '../../../../activities/store/home.js';
import { onCleanup, put, scene } from './scene.js';

const { platform } = process;
beforeAll(() => Object.defineProperty(process, 'platform', { value: 'darwin' }));
afterAll(() => Object.defineProperty(process, 'platform', { value: platform }));

function mac(usersFiles = {}) {
  const { root, user, open } = scene();
  for (const [name, content] of Object.entries(usersFiles)) put(join(user, name), content);
  const home = join(user, 'Library/Application Support', 'a long name '.repeat(8), 'goal');
  const folder = join(home, 'goals/one/shell');
  const confine = platform === 'darwin' ? '/usr/bin/sandbox-exec "$@"' : '"${@:3}"';
  put(join(root, 'bin/sandbox-exec'), `#!/bin/bash\nprintf %s "$2" >'${root}/profile'\nexec ${confine}`, 0o755);
  onCleanup(() => freePrivateTmp([folder]));
  const { say } = open({ home, folder, env: { PATH: `${root}/bin:${process.env.PATH}` } });
  return { root, user, folder, say, profile: () => readFileSync(join(root, 'profile'), 'utf8') };
}

test('$TMPDIR is short and has no space, however long the home, and goes with the goal', async () => {
  const { say, folder } = mac();
  const tmp = await say('echo kept >$TMPDIR/file; echo $TMPDIR');
  expect(tmp).toMatch(/^\S{1,25}$/);
  expect(readFileSync(join(folder, 'tmp/file'), 'utf8')).toBe('kept\n');
  await say(`node -e "const s = net.createServer().listen(os.tmpdir() + '/' + 'x'.repeat(70), () => s.close())"`);
  expect(await say('for option in $MAVEN_OPTS; do cd "${option#*=}" && pwd -P; done')).toMatch(
    /Application Support.*maven$/,
  );

  freePrivateTmp([folder]);
  expect(() => readFileSync(tmp)).toThrow('ENOENT');
});

test("Apple's mktemp is given a template in $TMPDIR, unless it has one", async () => {
  const { say, root } = mac();
  put(join(root, 'bin/mktemp'), '#!/bin/sh\necho "$@"', 0o755);
  const calls = await say('TMPDIR=/t/; mktemp; mktemp -d; mktemp -dt build; mktemp -d out.XXX; mktemp -p .');
  expect(calls.split('\n')).toEqual([
    '/t/tmp.XXXXXXXXXX',
    '-d /t/tmp.XXXXXXXXXX',
    '-d /t/build.XXXXXXXX',
    '-d out.XXX',
    '-p .',
  ]);
});

test('a settings file is read in place until it holds a token, and then looks missing beside its copy', async () => {
  const { say, user, profile } = mac({
    '.yarnrc': 'registry "https://registry.example"\n',
    '.npmrc': 'fund=false\n',
    '.config/git/config': '[core]\n\tabbrev = 9\n[github]\n\ttoken = classified\n',
  });
  const missing = (name) => `(deny file-read* (subpath "${join(user, name)}") (with errno ENOENT))`;

  expect(await say('git config --system --list; echo "[$npm_config_userconfig]"')).toBe('core.abbrev=9\n[]');
  expect(profile()).toContain(missing('.config/git/config'));
  expect(profile()).not.toMatch(/\.yarnrc|\.npmrc|user\/\.gitconfig/);

  put(join(user, '.npmrc'), 'fund=false\n//registry.example/:_authToken=classified\n');
  expect(await say('cat "$npm_config_userconfig"')).toBe('fund=false');
  expect(profile()).toContain(missing('.npmrc'));
});

test('a new home has no space in its path, and one of 0.1.0 stays where it is', () => {
  const { user } = scene();
  expect(openHome({ HOME: user })).toBe(join(user, '.local/share/goal'));
  put(join(user, 'Library/Application Support/goal/config.toml'), '');
  expect(existsSync(join(openHome({ HOME: user }), 'config.toml'))).toBe(true);
});
