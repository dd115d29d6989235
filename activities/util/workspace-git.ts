import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { devNull, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { findProgram, trustedPath } from './programs.js';

/** The files by which git knows that an operation has stopped halfway. */
export const GIT_OPERATIONS = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
};

interface Options {
  workspace: string;
  input?: string;
}

/** These never read a tracked file's content, so no filter can start. `ls-files --modified` is the exception. */
const LOOKS_UP =
  /^(rev-parse|rev-list|for-each-ref|show-ref|symbolic-ref|merge-base|config|ls-files|ls-tree|cat-file|check-ignore)$/;
const COMPARES = /^(status|diff|diff-files|diff-index)$/;
const HARMLESS_SETTINGS = '^core\\.(filemode|autocrlf|eol|symlinks|ignorecase|precomposeunicode|excludesfile)$';
const TIMEOUT_MS = 60_000;

/**
 * Runs a reading git command in a repository whose config the goal may have written, without starting any program that
 * the config names. `args` begins with the subcommand. Undefined if git is missing, fails or takes too long.
 * `status` and `diff` know HEAD and object ids but no other ref, and do not look inside submodules.
 */
export async function readGit(cwd: string, args: string[], options: Options): Promise<Buffer | undefined> {
  const [name = '', ...rest] = args;
  if (COMPARES.test(name)) return compare(cwd, [name, '--ignore-submodules=dirty', ...rest], options);
  if (name === 'ls-files' && rest.some((arg) => /^(-[a-z]*[md]|--modified|--deleted)/.test(arg))) {
    return compare(cwd, args, options);
  }
  if (LOOKS_UP.test(name)) return git(cwd, args, options);
  throw new Error(`"git ${name}" is not known to be safe in a repository that the goal can write`);
}

/** What a commit would add or change, by the paths from the top. An untracked folder is one path. */
export async function uncommittedPaths(workspace: string): Promise<string[] | undefined> {
  const args = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=normal'];
  const entries = (await readGit(workspace, args, { workspace }))?.toString().split('\0').filter(Boolean);
  return entries?.map((entry) => entry.slice(3).replace(/\/$/, ''));
}

/** The commit that a name stands for, if any. */
export async function commitAt(workspace: string, name: string): Promise<string | undefined> {
  return (await readGit(workspace, ['rev-parse', '--verify', '--quiet', `${name}^{commit}`], { workspace }))
    ?.toString()
    .trim();
}

export async function isInHead(workspace: string, name: string): Promise<boolean> {
  return (await readGit(workspace, ['merge-base', '--is-ancestor', name, 'HEAD'], { workspace })) !== undefined;
}

/**
 * Comparing files runs the repository's filters, and no flag turns them all off. Blanking them by name would race with
 * a process that rewrites the config, so git gets a directory of ours that borrows only the index and the objects.
 */
async function compare(cwd: string, args: string[], options: Options): Promise<Buffer | undefined> {
  const ask = async (...question: string[]): Promise<string> =>
    String((await git(cwd, question, { workspace: options.workspace })) ?? '').replace(/\n$/, '');
  const [layout, head, settings] = await Promise.all([
    ask('rev-parse', '--show-toplevel', '--absolute-git-dir', '--git-common-dir', '--show-object-format'),
    ask('rev-parse', '--verify', '--quiet', 'HEAD'),
    ask('config', '--null', '--get-regexp', HARMLESS_SETTINGS),
  ]);
  const [top, own, common, format, ...surplus] = layout.split('\n');
  if (!top || !own || !common || !format || surplus.length > 0) return undefined;

  const standIn = await mkdtemp(join(tmpdir(), 'goal-git-'));
  try {
    await Promise.all([
      mkdir(join(standIn, 'refs')),
      symlink(resolve(cwd, common, 'info'), join(standIn, 'info')),
      writeFile(join(standIn, 'HEAD'), `${head || 'ref: refs/heads/unborn'}\n`),
      writeFile(join(standIn, 'config'), `[core]\nrepositoryformatversion=1\n[extensions]\nobjectformat=${format}\n`),
    ]);
    const carried = settings.split('\0').flatMap((setting) => (setting ? ['-c', setting.replace('\n', '=')] : []));
    return await git(cwd, [...carried, ...args], options, {
      GIT_DIR: standIn,
      GIT_WORK_TREE: top,
      GIT_INDEX_FILE: join(own, 'index'),
      GIT_OBJECT_DIRECTORY: resolve(cwd, common, 'objects'),
      GIT_CONFIG_GLOBAL: devNull,
      GIT_CONFIG_NOSYSTEM: '1',
    });
  } finally {
    await rm(standIn, { recursive: true, force: true });
  }
}

function git(cwd: string, args: string[], options: Options, extra?: NodeJS.ProcessEnv): Promise<Buffer | undefined> {
  const { PATH, HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM } = process.env;
  const program = findProgram('git', PATH, options.workspace);
  const env = {
    PATH: trustedPath(PATH, options.workspace),
    HOME,
    XDG_CONFIG_HOME,
    GIT_CONFIG_GLOBAL,
    GIT_CONFIG_NOSYSTEM,
    LC_ALL: 'C',
    GIT_OPTIONAL_LOCKS: '0',
    GIT_NO_LAZY_FETCH: '1',
    // An older git ignores the line above; with no protocol allowed, its lazy fetch starts no transport.
    GIT_ALLOW_PROTOCOL: '',
    ...extra,
  };
  const hardened = ['--no-pager', '-c', 'core.fsmonitor=', '-c', `core.hooksPath=${devNull}`, ...args];
  return new Promise<Buffer | undefined>((done) => {
    if (!program) return done(undefined);
    const limits = { timeout: TIMEOUT_MS, killSignal: 'SIGKILL', maxBuffer: 2 ** 29 } as const;
    const child = execFile(program, hardened, { cwd, env, encoding: 'buffer', ...limits }, (error, stdout) =>
      done(error ? undefined : stdout),
    );
    // git may exit before it has read its input.
    child.stdin?.on('error', () => {}).end(options.input);
  }).catch(() => undefined);
}
