import { join, resolve } from 'node:path';
import { birthTime, inspect } from '../../util/inspect.js';
import { GIT_OPERATIONS } from '../../util/workspace-git.js';
import type { Call } from '../reading/call.js';
import { checkOut, discardChanges, discardTracked, pathspecs } from './git-files.js';
import { CHECKOUT_VALUED, refChanges } from './git-ref-changes.js';
import { moveRefs } from './git-refs.js';
import {
  commitNamed,
  gitOptions,
  inRepository,
  type Losses,
  otherGitCalls,
  type Repository,
  repositoryAt,
} from './git-repository.js';
import { SUBMODULE_MODE } from './git.js';
import { Loss } from './loss.js';

const DISCARDS = /^(reset .*--ha|restore |clean |stash (drop|clear)|(checkout|switch) (.* )?(-f|--force|--|\.)( |$))/;
/** Between the commits of a cherry-pick or revert of several, only `sequencer` is there. */
const UNDER_WAY = [...Object.keys(GIT_OPERATIONS), 'sequencer'];

/** `git reset --hard`: the user's uncommitted changes, and their commits that no other ref would hold. */
export const assessHardReset = inRepository(async (repository, call) => [
  ...(await replaceTree(repository, call, gitOptions(call).operands[0]?.text)),
  ...(await moveRefs(repository, call)),
]);

/** Any other reset. A soft or mixed one leaves the commits' changes in the files, unless the line then discards them. */
export const assessReset = inRepository(
  async (repository, call) => {
    const options = gitOptions(call);
    if (!options.has('keep merge')) {
      const treeStays = !otherGitCalls(call, repository.line).later.some(({ args }) => DISCARDS.test(args.join(' ')));
      return moveRefs(repository, call, { treeStays });
    }
    const commit = await commitNamed(repository, options.operands[0]?.text ?? 'HEAD');
    return [
      options.has('merge') ? await discardChanges(repository, [], 'staged') : undefined,
      commit && (await checkOut(repository, commit, [], { forced: false })),
      ...(await moveRefs(repository, call)),
    ];
  },
  (call) =>
    !call.args.some((arg) => arg.startsWith('--ha')) && (refChanges(call).length > 0 || call.args.includes('--merge')),
  { unseenPauses: (call) => gitOptions(call).has('keep merge') },
);

/** `git checkout`, `git switch` and `git restore`, where they overwrite files or leave commits behind. */
export const assessCheckout = inRepository(async (repository, call) => [
  ...(await overwrittenByCheckout(repository, call)),
  ...(refChanges(call).length > 0 ? await moveRefs(repository, call) : []),
]);

async function overwrittenByCheckout(repository: Repository, call: Call): Promise<Losses> {
  const options = gitOptions(call, CHECKOUT_VALUED);
  const words = [...pathspecs(options.operands), ...(options.has('pathspec-from-file') ? [':/'] : [])];
  const isRestore = call.args[0] === 'restore';
  if (isRestore && options.has('S staged') && !options.has('W worktree')) return [];
  const first = call.args[1] === '--' ? undefined : words[0]?.replace(/^-$/, '@{-1}');
  const source = isRestore ? options.value('s source') : first;
  const commit = source && (await commitNamed(repository, source));
  const isBranch = call.args[0] === 'switch' || options.has('b B orphan');
  const paths = isBranch ? [] : words.slice(commit && !isRestore ? 1 : 0);

  if (
    options.has('f force discard-changes') &&
    !(paths.length > 0 && (commit || (await namesFiles(repository, paths))))
  ) {
    return replaceTree(repository, call, commit);
  }
  const replaced = commit && (await checkOut(repository, commit, paths, { forced: paths.length > 0 }));
  if (paths.length === 0) return [replaced];
  const kind = commit || options.has('S staged s source') ? 'tracked' : 'unstaged';
  return [await discardChanges(repository, paths, kind), replaced];
}

/** A word that names no commit and no file may be a branch that only a remote has. */
async function namesFiles({ git }: Repository, paths: string[]): Promise<boolean> {
  return !paths.includes(':/') && (await git('ls-files', '-z', '--', ...paths)).length > 0;
}

async function replaceTree(repository: Repository, call: Call, revision: string | undefined): Promise<Losses> {
  const commit = revision && (await commitNamed(repository, revision));
  return [
    ...(await discardTracked(repository, call)),
    commit && (await checkOut(repository, commit, [], { forced: true })),
  ];
}

export const assessCheckoutIndex = inRepository(
  async (repository, call) => {
    const options = gitOptions(call);
    const paths = options.has('a all stdin') ? ['.'] : pathspecs(options.operands);
    return paths.length > 0 ? [await discardChanges(repository, paths, 'unstaged')] : [];
  },
  (call) => gitOptions(call).has('f force') && !gitOptions(call).has('prefix temp'),
);

export const assessReadTree = inRepository(
  (repository, call) => replaceTree(repository, call, gitOptions(call).operands.at(-1)?.text),
  (call) => gitOptions(call).has('u') && gitOptions(call).has('reset'),
);

/** Giving up a merge, rebase or the like undoes the conflicts that were resolved, and all else that it has staged. */
export const assessAbort = inRepository(async (repository, call) => {
  const states = UNDER_WAY.flatMap((name) => inspect(join(repository.gitDir, name)) ?? []);
  if (states.length === 0) return [];
  const [operation] = call.args;
  const isUsers = states.some((stats) => repository.line.context.isUsersTime(birthTime(stats)));
  const changes = await discardChanges(repository, [], operation === 'rebase' ? 'tracked' : 'staged');
  return [isUsers ? `the ${operation} that you began` : undefined, changes];
});

export const assessClean = inRepository(async ({ git, cwd, line }, call) => {
  const options = gitOptions(call, 'e exclude');
  const paths = pathspecs(options.operands);
  const rules = options.has('x') ? [] : ['--exclude-standard', ...(options.has('X') ? ['--ignored'] : [])];
  const kept = options.values('e exclude').map(({ text }) => `--exclude=${text}`);
  const loss = new Loss(line.context, line.hits);
  const untracked = ['ls-files', '-z', '--others', '--directory', '--no-empty-directory'];
  for (const path of await git(...untracked, ...rules, ...kept, '--', ...paths)) {
    const goes = options.has('d') || paths.length > 0 || !path.endsWith('/');
    if (goes) await loss.add(resolve(cwd, path), { recursive: true });
  }
  return [loss.effect()?.scope];
});

/** Without force, git removes only files that are as they were committed. */
export const assessGitRm = inRepository(
  async (repository, call) => {
    const options = gitOptions(call);
    const paths = pathspecs(options.operands);
    for (const name of await repository.git('ls-files', '-z', '--', ...paths))
      repository.line.hits.add(resolve(repository.cwd, name));
    return options.has('f force') ? [await discardChanges(repository, paths, 'tracked')] : [];
  },
  (call) => !gitOptions(call).has('cached n dry-run'),
  { unseenPauses: (call) => gitOptions(call).has('f force') },
);

/** A command that points a branch or tag elsewhere, or deletes it. */
export const assessRefChange = inRepository(moveRefs, (call) => refChanges(call).some(({ kind }) => kind === 'set'));

export const assessWorktreeRemoval = inRepository(async ({ cwd, line }, call) => {
  const worktree = await repositoryAt(resolve(cwd, gitOptions(call).operands[1]?.text ?? ''), line);
  const lost = worktree && (await discardChanges(worktree, [], 'ignored'));
  return [lost && `${lost} in ${worktree.cwd}`];
});

/** A forced `deinit` empties each submodule's folder, and a forced `update` checks it out afresh. */
export const assessSubmodules = inRepository(async (repository, call) => {
  const [action, ...paths] = gitOptions(call, 'j jobs depth reference').operands;
  const losses: Losses = [];
  const open = [{ parent: repository, paths: pathspecs(paths) }];
  for (const { parent, paths: within } of open) {
    for (const entry of await parent.git('ls-files', '-z', '--stage', '--', ...within)) {
      if (!entry.startsWith(SUBMODULE_MODE)) continue;
      const name = entry.slice(entry.indexOf('\t') + 1);
      const submodule = await repositoryAt(resolve(parent.cwd, name), repository.line);
      if (!submodule || submodule.top.length <= parent.top.length) continue;
      const lost = await discardChanges(submodule, [], action?.text === 'deinit' ? 'ignored' : 'tracked');
      losses.push(lost && `${lost} in ${name}`);
      if (action?.text === 'deinit' || call.args.includes('--recursive')) open.push({ parent: submodule, paths: [] });
    }
  }
  return losses;
});
