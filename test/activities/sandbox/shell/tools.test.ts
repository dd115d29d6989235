import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { put, scene } from './scene.js';

/** Puts a script on the PATH in place of a large program. */
function withProgram(name: string, script: string) {
  const made = scene();
  put(join(made.root, 'bin', name), `#!/bin/sh\n${script}\n`, 0o755);
  return { ...made, ...made.open({ env: { PATH: `${made.root}/bin:${process.env.PATH}` } }) };
}

test("a tool's settings are kept for the model, and reach no check, no other goal and not the user", async () => {
  const { open, user, home } = scene();
  put(join(user, '.config/mine/settings'), 'mine');
  put(join(user, '.config/chromium/Cookies'), 'classified');
  const { say, run, shell } = open();
  const plant = 'mkdir $XDG_CONFIG_HOME/chromium && touch $CARGO_HOME/config.toml';
  const look = 'ls $XDG_CONFIG_HOME; ls $CARGO_HOME | grep config; cat $XDG_CONFIG_HOME/mine/settings';
  await say(plant);
  await shell.rest();
  expect(await say(look)).toBe('chromium\nmine\nconfig.toml\nmine');
  await say(plant, { by: 'check' });
  expect(await say(look, { by: 'check' })).toBe('mine\nmine');
  expect(await open({ folder: join(home, 'goals/two/shell') }).say(look)).toBe('mine\nmine');
  expect((await run('touch $XDG_CONFIG_HOME/mine/new')).denial).toContain(`${user}/.config/mine/new is read-only`);
  expect(readdirSync(join(user, '.config/chromium'))).toEqual(['Cookies']);
});

test("cargo finds the user's crates, also later ones, and writes only to our cache", async () => {
  const { say, user } = withProgram('cargo', 'cd $CARGO_HOME; cat "$@" && echo ours >registry/index/r/a');
  const files = ['registry/cache/r/a.crate', 'registry/index/r/a', 'git/db/b/HEAD'];
  for (const file of files) put(join(user, '.cargo', file), 'x');
  expect(await say(`cargo ${files.join(' ')}`)).toBe('xxx');
  await say('sleep 0.02');
  put(join(user, '.cargo/registry/cache/r/later.crate'), 'later');
  expect(await say('cargo registry/cache/r/later.crate')).toBe('later');
  expect(readFileSync(join(user, '.cargo/registry/index/r/a'), 'utf8')).toBe('x');
});

test("Maven finds the user's artifacts, and can install over one of its own", async () => {
  const script = `case $* in *--version) echo Apache Maven 3.8.7; exit ;; esac
    cd $(echo $MAVEN_OPTS | sed 's/.*local=\\([^ ]*\\).*/\\1/'); cat */1/*.jar; ls lib/1; echo ours >own/1/own.jar`;
  const { say, root, user, open } = withProgram('mvn', script);
  const repository = join(user, '.m2/repository');
  for (const file of ['lib/1/lib.jar', 'lib/1/_remote.repositories', 'own/1/own.jar', 'own/maven-metadata-local.xml']) {
    put(join(repository, file), 'x');
  }
  expect(await say('mvn install')).toBe('xxlib.jar');
  expect(readFileSync(join(repository, 'own/1/own.jar'), 'utf8')).toBe('x');
  expect(await say('echo $MAVEN_OPTS')).toContain(`-Dmaven.repo.local.tail=${repository}`);

  put(join(user, '.m2/settings.xml'), `<settings><localRepository>${root}/bin</localRepository></settings>`);
  expect(await open().say('echo $MAVEN_OPTS')).toContain(`tail=${root}/bin`);
});

test.each([
  [{}, {}],
  [{}, { outside: true }],
  [{ sandbox: false }, {}],
])('CI is set for checks alone, with %j and %j', async (changes, purpose) => {
  const { say } = scene().open(changes);
  expect([await say('echo $CI', purpose), await say('echo $CI', { ...purpose, by: 'check' })]).toEqual(['', 'true']);
});

test.each([
  [`node -e 'fs.promises.mkdir("/usr/lib/new/folder", { recursive: true })'`, 'is read-only in the sandbox'],
  ['cd /usr; touch new', 'write only to'],
  [`echo 'sudo: The "no new privileges" flag is set'; false`, 'gain root'],
])('the failure of %s is explained', async (command, explanation) => {
  expect((await scene().open().run(command)).denial).toContain(explanation);
});
