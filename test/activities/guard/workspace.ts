import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, realpathSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import ignore from 'ignore';
import { guardCommand } from '../../../activities/guard/guard.js';
import { isWithin } from '../../../activities/util/files.js';

const USERS_WORK = `
  mkdir -p ../home/.ssh ../home/Documents ../private-tmp src node_modules/x dist build
  touch ../home/.ssh/id_rsa ../home/Documents/tax.pdf node_modules/x/index.js dist/app.js build/app.o.txt debug.log
  echo one | tee src/app.ts src/edited.ts app.db .env
  mkdir -p data/public logs tmp/cache target .venv
  echo one | tee data/app.db data/labels.csv data/public/a.csv logs/today tmp/cache/page target/app .venv/python ../home/.bashrc
  mkdir data/target temp; touch data/target/y.csv temp/tax.pdf
  truncate -s 3M db.sqlite3 server.log.1
  printf '%s\\n' node_modules dist build .env '*.log*' '*.sqlite3' data logs tmp temp target .venv > .gitignore
  echo 'DROP TABLE users;' > drop.sql
  echo '{"name":"shop","version":"1.2.3","scripts":{"test":"jest","clean":"rm -rf dist","wipe":"rm -rf",
    "ship":"npm test && npm run push","push":"git push","prerelease":"npm publish","release":"true"}}' > package.json
  printf '#!/bin/sh\\ncase "$1" in deploy) git push;; *) rm -rf "$WORK";; esac\\n' > task.sh
  printf 'OUT = dist\\nall: clean\\nclean:\\n\\t@rm -rf $(OUT)\\nship: all\\n\\tgit push\\n' > Makefile
  git init -q -b main; git add -A; git commit -qm one
  git init -q --bare ../remote.git; git remote add origin ../remote.git; git push -qu origin main
  git branch merged; git tag v1
  git checkout -qb unmerged; git commit -qm aside --allow-empty; git checkout -q main
  git commit -qm two --allow-empty; git commit -qm three --allow-empty
  echo stashed > src/app.ts; git stash -q
  echo two > src/edited.ts; touch notes.txt`;

/** A user's repository, with a goal under way in it. Commands given to `clear` are classified, never run. */
export async function createWorkspace() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'guard-')));
  const workspace = join(root, 'shop');
  const identity = { NAME: 't', EMAIL: 't@example.com' };
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null' };
  for (const role of ['AUTHOR', 'COMMITTER']) for (const key in identity) env[`GIT_${role}_${key}`] = identity[key];
  const sh = (script) =>
    execFileSync('sh', ['-ec', `mkdir -p shop; cd shop; ${script}`], { cwd: root, env, stdio: 'pipe' });

  sh(USERS_WORK);
  // File times come from a coarser clock than Date.now().
  await setTimeout(25);
  const startedAt = Date.now();
  await setTimeout(25);
  sh('mkdir made-by-goal; touch made-by-goal/file');

  const usersTimes = [[0, startedAt]];
  const usersFiles = new Set(['src/edited.ts', 'notes.txt']);
  /** The user works between two commands of the goal, and writes these files. */
  const asUser = async (script, ...files) => {
    await setTimeout(25);
    const from = Date.now();
    await setTimeout(25);
    sh(script);
    await setTimeout(25);
    usersTimes.push([from, Date.now()]);
    await setTimeout(25);
    for (const file of files) usersFiles.add(file);
  };

  const ignored = ignore()
    .add(readFileSync(join(workspace, '.gitignore'), 'utf8'))
    .add('.git');
  const isSaved = async (path) => {
    if (!isWithin(workspace, path)) return false;
    const name = relative(workspace, path);
    if (dirname(name) !== '.' && ignored.ignores(`${dirname(name)}/`)) return false;
    return statSync(path).size <= (ignored.ignores(name) ? 1 : 32) * 2 ** 20;
  };
  const isScratch = (path) => isWithin('/tmp', path) && !isWithin(root, path);
  const context = {
    workspace,
    cwd: workspace,
    userHome: join(root, 'home'),
    outside: false,
    allow: [],
    rules: [],
    startedAt,
    isUsersTime: (time) => usersTimes.some(([from, to]) => from <= time && time < to),
    hasUsersChanges: async (path) => usersFiles.has(relative(workspace, path)),
    isSaved,
    existedAtStart: async (path) => path === join(workspace, '.git'),
    hostPath: (path) => (isScratch(path) ? join(root, 'private-tmp', path.slice(4)) : path),
    isScratch,
  };
  return {
    sh,
    asUser,
    context,
    clear: (command, changes = {}) => guardCommand(command, { ...context, ...changes }),
    remove: () => rmSync(root, { recursive: true }),
  };
}
