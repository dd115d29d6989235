import { join, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { isGoalId } from '../../activities/store/goal-folder.js';
import { isWithin } from '../../activities/util/files.js';
import { inspect, realPath } from '../../activities/util/inspect.js';
import { UserError } from '../../activities/util/user-error.js';
import type { Location } from './find.js';
import { goalFolders, workspaceOf } from './workspace.js';

/** Tells a leading id from a path, among the words before any `--`. */
export function idAndPaths(
  { home, cwd }: Location,
  words: string[],
  hasDashes: boolean,
): [string | undefined, string[]] {
  const [first, ...rest] = words;
  if (first === undefined || hasDashes) return [first, rest];
  const prefix = first.trim().toLowerCase();
  const namesGoal = goalFolders(home).some(({ id }) => id.startsWith(prefix));
  const namesFile = prefix !== '' && inspect(resolve(cwd, first)) !== undefined;
  if (namesGoal && namesFile) {
    throw new UserError(
      `"${first}" is both a path and the start of a goal's id. Write \`-- ${first}\` for the path, or \`${first} --\` for the goal.`,
    );
  }
  // An id that is not found here may be another host's.
  return namesGoal || (isGoalId(prefix) && !namesFile) ? [first, rest] : [undefined, words];
}

/** A file, a folder or a glob that the user named. */
export interface PathFilter {
  typed: string;
  /** Whether it covers this path, which starts at the workspace. */
  covers(path: string): boolean;
  /** It is neither a glob nor in the workspace now. */
  isAbsent: boolean;
}

export function pathFilter(typed: string, cwd: string, workspace: string): PathFilter {
  const wanted = inWorkspace(typed, cwd, workspace);
  // As in git, a `*` also matches a slash.
  const glob = /[*?[]/.test(typed) && wanted ? picomatch(wanted, { bash: true, dot: true, nonegate: true }) : undefined;
  return {
    typed,
    covers: (path) => wanted === '' || isWithin(wanted, path) || glob?.(path) === true,
    isAbsent: !glob && !inspect(join(workspace, wanted)),
  };
}

/** For a user who stands in another checkout, a path means the file at the same place in the goal's workspace. */
function inWorkspace(typed: string, cwd: string, workspace: string): string {
  if (typed === '') throw new UserError('A path cannot be empty. Write . for the current folder.');
  const path = resolve(cwd, typed);
  for (const top of isWithin(workspace, cwd) ? [workspace] : [workspace, workspaceOf(cwd)]) {
    const inside = [path, realPath(path)].find((each) => isWithin(top, each));
    if (inside) return relative(top, inside);
  }
  throw new UserError(`${typed} lies outside the goal's workspace, ${workspace}. Give a path inside it.`);
}
