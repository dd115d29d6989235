import { resolve } from 'node:path';
import { realPath } from '../../util/inspect.js';
import type { Call } from '../reading/call.js';
import type { Line } from '../reading/line.js';
import { type Options, readOptions } from '../reading/options.js';
import type { Effect } from '../rules/rule.js';
import { askGit } from './git.js';

/** A repository as one command sees it. Its paths are this process's. */
export interface Repository {
  line: Line;
  cwd: string;
  top: string;
  /** Where git keeps this worktree's state, and where it keeps the objects and refs. */
  gitDir: string;
  commonDir: string;
  /** git's answer, split into lines or at `-z`'s zeros. It is empty if git fails. */
  git(this: void, ...args: string[]): Promise<string[]>;
}

/** Each part of what the user would lose, in words. */
export type Losses = (string | undefined)[];

/**
 * Makes a rule's `assess`. Commands for which `applies` is false pass at once. `unseenPauses` says which
 * of the others pause when their repository cannot be inspected.
 */
export function inRepository(
  losses: (repository: Repository, call: Call) => Promise<Losses>,
  applies: (call: Call) => boolean = () => true,
  { unseenPauses = applies } = {},
): (call: Call, line: Line) => Promise<Effect | undefined> {
  return async (call, line) => {
    if (!applies(call)) return undefined;
    if (!call.cwd || call.place) {
      if (!call.place) line.hits.add(line.context.workspace);
      const scope = 'a repository that cannot be inspected before the command runs';
      return unseenPauses(call) ? { scope, outside: false } : undefined;
    }
    const repository = await repositoryAt(call.cwd, line);
    const scope = repository && [...new Set(await losses(repository, call))].filter(Boolean).join(', and ');
    return scope ? { scope, outside: false } : undefined;
  };
}

export async function repositoryAt(cwd: string, line: Line): Promise<Repository | undefined> {
  const git = async (...args: string[]): Promise<string[]> =>
    (await askGit(cwd, args, line.context))?.split(args.includes('-z') ? '\0' : '\n').filter(Boolean) ?? [];
  // A bare repository has no top, and `--show-cdup` then prints nothing where `--show-toplevel` would fail.
  const [gitDir, common, up = ''] = await git('rev-parse', '--absolute-git-dir', '--git-common-dir', '--show-cdup');
  if (!gitDir || !common) return undefined;
  const here = realPath(line.context.hostPath(cwd));
  return { line, cwd, git, gitDir, top: resolve(here, up), commonDir: resolve(here, common) };
}

/** The git commands that the line runs on this machine, before this one and after it. */
export function otherGitCalls(call: Call, { calls }: Line): { earlier: Call[]; later: Call[] } {
  const at = calls.indexOf(call);
  return { earlier: calls.slice(0, at).filter(isLocalGit), later: calls.slice(at + 1).filter(isLocalGit) };
}

export function isLocalGit({ program, wraps, place }: Call): boolean {
  return program === 'git' && !wraps && !place;
}

/** The options and operands that follow the subcommand. */
export function gitOptions({ words }: Call, valued = ''): Options {
  return readOptions(words.slice(1), valued);
}

export async function commitNamed({ git }: Repository, name: string): Promise<string | undefined> {
  return (await git('rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`))[0];
}
