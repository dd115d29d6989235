import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readGit } from '../../../activities/util/workspace-git.js';

let workspace;
const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null' };
const sh = (script) => execFileSync('sh', ['-ec', script], { cwd: workspace, env, stdio: 'pipe' });
const read = async (...args) => (await readGit(workspace, args, { workspace }))?.toString();
const COMMIT = 'git add -A; git -c user.name=t -c user.email=t@example.com commit -qm one';
const ran = () => existsSync(join(workspace, 'ran'));

beforeEach(() => {
  workspace = realpathSync(mkdtempSync(join(tmpdir(), 'workspace-git-')));
});
afterEach(() => rmSync(workspace, { recursive: true }));

test('reports changes, and honours the ignore rules', async () => {
  sh(`git init -q; echo a > a; ${COMMIT}; echo b > a; touch new hidden; echo hidden > .git/info/exclude`);
  expect(await read('status', '--porcelain')).toBe(' M a\n?? new\n');
  mkdirSync(join(workspace, 'sub'));
  expect(String(await readGit(join(workspace, 'sub'), ['status', '--porcelain'], { workspace }))).toContain(' M a');
});

test('works before the first commit, and takes input', async () => {
  sh('git init -q; echo "*.log" > .gitignore');
  expect(await read('status', '--porcelain')).toBe('?? .gitignore\n');
  expect(String(await readGit(workspace, ['check-ignore', '--stdin'], { workspace, input: 'a.log\nb\n' }))).toBe(
    'a.log\n',
  );
});

test('is undefined without a repository or a folder', async () => {
  expect(await read('status')).toBeUndefined();
  writeFileSync(join(workspace, 'file'), '');
  expect(await readGit(join(workspace, 'file'), ['rev-parse', 'HEAD'], { workspace })).toBeUndefined();
});

test.each(['core.fsmonitor', 'filter.x.clean', 'diff.external'])('%s starts no program', async (key) => {
  sh(`git init -q; echo '* filter=x' > .gitattributes; echo a > a; ${COMMIT}; echo b > a`);
  sh(`git config ${key} 'touch ${workspace}/ran; true'`);
  for (const args of [['status'], ['diff', 'HEAD'], ['ls-files', '-m'], ['ls-files', '-co']]) {
    expect(await read(...args)).toBeDefined();
  }
  expect(ran()).toBe(false);
  sh('git diff HEAD');
  expect(ran()).toBe(true);
});

test("a nested repository's filter starts no program", async () => {
  sh(`git init -q; git init -q in; (cd in; echo '* filter=x' > .gitattributes; echo a > a; ${COMMIT}); ${COMMIT}`);
  sh(`echo b > in/a; git -C in config filter.x.clean 'touch ${workspace}/ran; cat'`);
  expect(await read('status', '--porcelain')).toBe('');
  expect(ran()).toBe(false);
  sh('git status');
  expect(ran()).toBe(true);
});

test('a missing object is not fetched', async () => {
  sh(`git init -q; git config remote.o.promisor true; git config remote.o.url .
      git config remote.o.uploadpack 'touch ${workspace}/ran; false'`);
  expect(await read('cat-file', '-p', '1'.repeat(40))).toBeUndefined();
  expect(ran()).toBe(false);
});

test('a subcommand that is not known to be safe is an error', async () => {
  await expect(read('checkout', '.')).rejects.toThrow('not known to be safe');
});
