import { join, resolve } from 'node:path';
import { count } from '../../../workflows/words.js';
import { inspect } from '../../system/inspect.js';
import type { Call, Word } from '../reading/call.js';
import type { Line } from '../reading/line.js';
import { readOptions } from '../reading/options.js';
import type { Effect } from '../rules/rule.js';
import { askGit } from './git.js';
import { Loss } from './loss.js';
import { list } from './wording.js';

type Ask = (...args: string[]) => Promise<string[]>;
type Assess = (call: Call, line: Line) => Promise<Effect | undefined>;

/** `git reset --hard`: the user's uncommitted changes, and their commits that no other ref would hold. */
export const assessReset = inRepository(async (git, call, line) => {
  const [target = 'HEAD'] = operands(call);
  const [branch = ''] = await git('symbolic-ref', '--short', '--quiet', 'HEAD');
  const kept = [`--exclude=${branch}`, '--branches', '--tags', '--remotes', '--end-of-options', target];
  const kind = earlierGit(call, line, /^add /) ? 'untracked too' : 'any';
  return [await changedFiles(git, line, [], kind), await olderCommits(git, line, ['HEAD', '--not', ...kept])];
});

/** `git checkout`, `git switch` and `git restore`, where they overwrite files. */
export const assessCheckout = inRepository(async (git, call, line) => {
  const options = readOptions(call.words.slice(1), 'b B c C s source orphan');
  const [verb] = call.args;
  const paths = options.operands.map((word) => pathspec(word));
  if (verb === 'restore') {
    const staged = options.has('S staged');
    if (staged && !options.has('W worktree')) return [];
    return [await changedFiles(git, line, paths, staged || options.has('s source') ? 'any' : 'unstaged')];
  }
  const hasPaths = call.args.includes('--') || paths.includes('.');
  if (options.has('f force discard-changes') && !hasPaths) return [await changedFiles(git, line, [], 'any')];
  if (verb === 'switch' || options.has('b B orphan') || !paths[0]) return [];
  const [commit] =
    call.args[1] === '--'
      ? []
      : await git('rev-parse', '--verify', '--quiet', '--end-of-options', `${paths[0]}^{commit}`);
  const files = commit ? paths.slice(1) : paths;
  return files.length > 0 ? [await changedFiles(git, line, files, commit ? 'any' : 'unstaged')] : [];
});

export const assessClean = inRepository(async (git, call, { context }) => {
  const options = readOptions(call.words.slice(1), 'e exclude');
  const paths = options.operands.map((word) => pathspec(word));
  const rules = options.has('x') ? [] : ['--exclude-standard', ...(options.has('X') ? ['--ignored'] : [])];
  const kept = options.values('e exclude').map(({ text }) => `--exclude=${text}`);
  const loss = new Loss(context);
  const untracked = ['ls-files', '-z', '--others', '--directory', '--no-empty-directory'];
  for (const path of await git(...untracked, ...rules, ...kept, '--', ...paths)) {
    if (options.has('d') || paths.length > 0 || !path.endsWith('/')) await loss.add(resolve(call.cwd ?? '', path));
  }
  return [loss.effect()?.scope];
});

export const assessGitRm = inRepository(async (git, call, line) => [
  await changedFiles(
    git,
    line,
    readOptions(call.words.slice(1)).operands.map((word) => pathspec(word)),
    'any',
  ),
]);

export const assessBranchDeletion = inRepository(async (git, call, line) => {
  const options = readOptions(call.words.slice(1));
  const forced = options.has('f force') || call.args[0] === 'update-ref';
  if (!options.has('D') && !(options.has('d delete') && forced)) return [];
  const names = options.operands.map((word) => (word.known ? word.text.replace(/^refs\/heads\//, '') : '*'));
  const going = await git(
    'for-each-ref',
    '--format=%(refname)',
    ...names.map((name) => `refs/heads/${name.replace('*', '**')}`),
  );
  const kept = ['HEAD', ...names.map((name) => `--exclude=${name}`), '--branches', '--tags', '--remotes'];
  return going.length > 0 ? [await olderCommits(git, line, [...going, '--not', ...kept])] : [];
});

export const assessStashDrop = inRepository(async (git, call, line) => {
  const { context } = line;
  const [verb, which = '0'] = operands(call);
  if (earlierGit(call, line, /^stash($| push| save| -)/)) {
    return [
      await changedFiles(git, line, [], earlierGit(call, line, /^stash .*-(u|a|-inc)/) ? 'untracked too' : 'any'),
    ];
  }

  const stashes = await git('rev-list', '--walk-reflogs', '--timestamp', 'refs/stash');
  const index = /^(?:stash@\{)?(\d+)\}?$/.exec(which)?.[1];
  const going = verb === 'drop' && index ? stashes.slice(Number(index), Number(index) + 1) : stashes;
  const [top = ''] = await git('rev-parse', '--show-toplevel');
  let users = 0;
  for (const [time, commit = ''] of going.map((entry) => entry.split(' '))) {
    // A stash that the goal made may hold changes that the user made.
    const files = await git('diff', '-z', '--name-only', `${commit}^`, commit);
    const theirs = await Promise.all(files.map(async (file) => context.hasUsersChanges?.(join(top, file))));
    if (Number(time) * 1000 < context.startedAt || theirs.includes(true)) users++;
  }
  return [users > 0 ? `${count(users, 'stashed change')} from before this goal` : undefined];
});

export const assessWorktreeRemoval = inRepository(async (_, call, line) => {
  const cwd = resolve(call.cwd ?? '', operands(call)[1] ?? '');
  const stats = inspect(line.context.hostPath(cwd));
  const users = stats && (await new Loss(line.context).isUsers(cwd, stats));
  const changes = users ? await gitAt(cwd, line)('status', '--porcelain', '-z', '--no-renames') : [];
  return [changes.length > 0 ? `uncommitted changes to ${count(changes.length, 'file')} in ${cwd}` : undefined];
});

function inRepository(losses: (git: Ask, call: Call, line: Line) => Promise<(string | undefined)[]>): Assess {
  return async (call, line) => {
    if (!call.cwd || call.place)
      return { scope: 'a repository that cannot be looked at before it runs', outside: false };
    const scope = (await losses(gitAt(call.cwd, line), call, line)).filter(Boolean).join(', and ');
    return scope ? { scope, outside: false } : undefined;
  };
}

function gitAt(cwd: string, { context }: Line): Ask {
  return async (...args) =>
    (await askGit(cwd, args, context))?.split(args.includes('-z') ? '\0' : '\n').filter(Boolean) ?? [];
}

/** Whether an earlier git command of the line will have changed what this one finds. */
function earlierGit(call: Call, { calls }: Line, pattern: RegExp): boolean {
  return calls
    .slice(0, calls.indexOf(call))
    .some(({ program, args }) => program === 'git' && pattern.test(args.join(' ')));
}

function operands({ words }: Call): string[] {
  return readOptions(words.slice(1)).operands.map(({ text }) => text);
}

function pathspec({ text, known }: Word): string {
  return known ? text : ':/';
}

async function changedFiles(
  git: Ask,
  { context }: Line,
  paths: string[],
  kind: 'unstaged' | 'any' | 'untracked too',
): Promise<string | undefined> {
  const [top] = await git('rev-parse', '--show-toplevel');
  if (!top) return undefined;
  const untracked = `--untracked-files=${kind === 'untracked too' ? 'all' : 'no'}`;
  // The branch line comes first, which tells a clean tree from a failure.
  const [branch, ...status] = await git(
    'status',
    '--porcelain',
    '-z',
    '--branch',
    '--no-renames',
    untracked,
    '--',
    ...paths,
  );
  if (!branch) return 'changes that git could not list';
  const loss = new Loss(context);
  const lost: string[] = [];
  for (const entry of status.filter((each) => kind !== 'unstaged' || each[1] !== ' ')) {
    const path = join(top, entry.slice(3));
    const stats = inspect(path);
    if (!stats || !(await loss.isUsers(path, stats))) continue;
    const untouched = stats.ctimeMs < context.startedAt;
    if (untouched || ((await context.hasUsersChanges?.(path)) ?? true)) lost.push(entry.slice(3));
  }
  return lost.length > 0 ? `your uncommitted changes to ${count(lost.length, 'file')}: ${list(lost)}` : undefined;
}

async function olderCommits(git: Ask, { context }: Line, range: string[]): Promise<string | undefined> {
  const [amount] = await git(
    'rev-list',
    '--count',
    `--min-age=${Math.floor(context.startedAt / 1000)}`,
    ...range,
    '--',
  );
  return Number(amount) > 0
    ? `${count(Number(amount), 'commit')} from before this goal that no other branch holds`
    : undefined;
}
