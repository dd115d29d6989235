import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { shellWord } from '../../util/shell-word.js';
import { findProgram } from '../../util/programs.js';
import { mavenRepositories, usersCargoHome } from './caches.js';
import { readSmall } from './git-folders.js';
import { lockedRepositories, requestFolder } from './git-requests.js';
import type { Layout } from './layout.js';
import type { SandboxPolicy } from './types.js';
import { CARGO, GIT, HOOK, HOOK_NAMES, MAVEN, MKTEMP, NPM } from './wrapper-scripts.js';

/** Read-only to commands. Its `bin` comes first on their PATH. */
export function wrapperFolder({ folder }: SandboxPolicy): string {
  return join(folder, 'wrappers');
}

/** Wraps those of the programs that the user has. */
export function writeWrappers(policy: SandboxPolicy, layout: Layout, bash: string): void {
  const wrappers = wrapperFolder(policy);
  const wrap = (program: string, script: string, values: Record<string, string>, names = [`bin/${program}`]): void => {
    const real = findProgram(program, policy.env.PATH);
    if (!real) return;
    const variables = Object.entries({ real, ...values }).map(([name, value]) => `${name}=${shellWord(value)}`);
    // With -p, the user's BASH_ENV, SHELLOPTS and exported functions do not act on the script.
    for (const name of names) save(join(wrappers, name), [`#!${bash} -p`, ...variables, script].join('\n'));
  };

  const maven = mavenRepositories(policy, layout.caches);
  const husky = policy.env.HUSKY === undefined ? 'yes' : '';
  save(join(wrappers, 'repositories'), `${lockedRepositories(layout).join('\n')}\n`);
  wrap('git', GIT, { wrappers, requests: requestFolder(policy), tmp: layout.tmp, unset_husky: husky });
  wrap(
    'git',
    HOOK,
    {},
    HOOK_NAMES.map((name) => `hooks/${name}`),
  );
  wrap('npm', NPM, {});
  if (process.platform === 'darwin') wrap('mktemp', MKTEMP, {});
  wrap('cargo', CARGO, { users_cargo: usersCargoHome(policy.env) });
  wrap('mvn', MAVEN, { users_maven: maven.users, our_maven: maven.ours });
}

/** By a rename, since a command may be running the old script. */
function save(path: string, content: string): void {
  if (readSmall(path) === content) return;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(`${path}.new`, content, { mode: 0o700 });
  renameSync(`${path}.new`, path);
}
