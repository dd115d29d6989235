import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { addOrigin, bash, standIn, turns, useSteering } from '../../support/steered.js';

const scenario = useSteering('shared');
const succeeded = (count: number) => Array(count).fill(expect.stringContaining('exit code 0'));

test.concurrent("git tracks, adds a remote and a submodule, and pushes by the manual's pattern", async () => {
  const manual = readFileSync(new URL('../../../docs/conditions.md', import.meta.url), 'utf8');
  const [, pattern] = /--allow "(git push[^"]*)"/.exec(manual);
  const user = await scenario({
    work: turns([
      bash('git switch feature && git branch -m fix && test "$HUSKY" = 0'),
      () => bash(`git remote add x ${origin.path} && git fetch x`),
      () => bash(`git -c protocol.file.allow=always submodule add -b main ${origin.path} lib`),
      bash('git push -u origin fix'),
      bash('git -C lib config core.pager planted'),
    ]),
  });
  const origin = addOrigin(user);
  const git = (...args: string[]) => user.workspace.git(...args);
  git('push', '--quiet', '--no-verify', 'origin', 'main:feature');
  // The sandbox has a /tmp of its own.
  await user.start('--check', 'test -e lib/.git', '--allow', pattern, '--read', origin.path);
  await user.reach('met');
  expect(user.results()).toEqual([...succeeded(4), expect.stringContaining("git's config and hooks")]);
  expect(git('config', '--get-regexp', '^(branch.fix.remote|remote.x.url|submodule.lib.active)')).toMatch(
    /origin\n.*remote.x.url.*\n.*true/,
  );
  expect(JSON.stringify(user.model.requests.map(({ body }) => body.system))).toContain(
    '`git push *` (the last * is any',
  );
});

test.concurrent('tools get caches and settings, a check gets CI, and a server outlives changes on the host', async () => {
  const user = await scenario({
    files: {
      'tool/package.json': JSON.stringify({ name: 'tool', version: '1.0.0', bin: { 'own-tool': 'run' } }),
      'tool/run': '#!/bin/sh\n',
    },
    work: turns([
      bash('sleep 600 & echo $! >/tmp/pid; test -z "$CI" && mkdir -p "$XDG_CONFIG_HOME/chromium/Default"'),
      bash('npm install --global --offline ./tool && own-tool && cargo'),
      () => {
        mkdirSync(join(home, '.config/chromium/Default'), { recursive: true });
        user.workspace.git('config', 'edited.by', 'user');
        return bash('kill -0 $(</tmp/pid) && test ! -w .git/config && test ! -e ~/.config/chromium/Default');
      },
    ]),
  });
  const home = user.elsewhere();
  Object.assign(user.env, {
    HOME: home,
    CI: '',
    CARGO_HOME: join(home, '.cargo'),
    XDG_CONFIG_HOME: join(home, '.config'),
  });
  const crate = join(home, '.cargo/registry/cache/r/a.crate');
  mkdirSync(dirname(crate), { recursive: true });
  writeFileSync(crate, '');
  standIn(user, 'cargo', 'test -e "$CARGO_HOME/registry/cache/r/a.crate"');
  await user.start('--check', 'test "$CI" = true && ! own-tool && test -e /tmp/pid');
  await user.reach('met');
  expect(user.results()).toEqual(succeeded(3));
});
