import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { Goal, Worktree } from '../../workflows/state/goal.js';
import { STATE_PHRASES } from '../../workflows/state/status.js';
import { count, oneLine, paragraphs } from '../../workflows/words.js';
import { Checkout } from '../checkpoint/scan/repository.js';
import { isOutputName } from '../guard/effects/build-output.js';
import { readActions } from '../store/actions.js';
import type { GoalFolder } from '../store/goal-folder.js';
import { remakeWorktree, removeWorktreeFiles, runGitScript } from '../store/worktree.js';
import { branchText } from '../tools/workspace/branch.js';
import type { Environment } from '../util/environment.js';
import { errorMessage, isWithin } from '../util/files.js';
import { shellWord } from '../util/shell-word.js';
import { commitAt } from '../util/workspace-git.js';

const SUBJECT_CHARS = 72;

/**
 * Commits what an ended goal left in its worktree. `listChanges` gives the files that differ from how it began, if it
 * can. `lastBranch` is where the goal itself last had HEAD.
 */
export async function commitWork(
  folder: GoalFolder,
  goal: Goal,
  worktree: Worktree,
  lastBranch: string | null | undefined,
  listChanges: () => Promise<string[] | undefined>,
): Promise<void> {
  const { workspace } = goal.settings;
  const env = folder.readCaller()?.env ?? process.env;
  // The work of a deleted worktree is still in the checkpoints. It is brought back for as long as the commit takes.
  const isGone = !existsSync(workspace);
  const lost = isGone
    ? await remakeWorktree(folder, workspace, worktree, env, 'last seen').catch(errorMessage)
    : undefined;
  const changed = await listChanges();
  const problem =
    lost ||
    obstacleIn(workspace, worktree, lastBranch) ||
    (await commit(folder, goal, worktree, env, changed).catch(errorMessage));
  if (isGone) await removeWorktreeFiles(worktree.checkout, workspace);
  const met = goal.ending?.state === 'met' && !problem && { metAt: Date.now() };
  folder.updateWorktree({
    problem,
    commit: await commitAt(worktree.checkout, `refs/heads/${worktree.branch}`),
    ...met,
  });
}

function obstacleIn(
  workspace: string,
  { checkout, branch }: Worktree,
  lastBranch: string | null = branch,
): string | undefined {
  const now = new Checkout(workspace).branch();
  if (now === undefined) return `its worktree has lost its repository, which was at ${checkout}`;
  return now === branch || now === lastBranch ? undefined : `its worktree was switched to ${branchText(now)}`;
}

function commit(
  folder: GoalFolder,
  goal: Goal,
  { branch }: Worktree,
  env: Environment,
  changed: string[] | undefined,
): Promise<string | undefined> {
  const { copied, madeBySetup: made } = folder.readWorktree();
  const isUntouched = (path: string): boolean => changed?.every((file) => !isWithin(path, file)) ?? false;
  const madeBySetup = made.filter((path) => isOutputName(basename(path)) || isUntouched(path));
  folder.updateWorktree({ madeBySetup });
  return runGitScript(folder, env, commitScript(branch, commitMessage(goal, followUpIn(folder)), copied, madeBySetup));
}

/**
 * It does not use `git commit`, since the goal may have left HEAD on a branch that it made, detached, or in mid-merge.
 * The commit goes on top of HEAD, so that it never undoes what HEAD lacks. The goal's branch follows, and no other moves.
 */
function commitScript(branch: string, message: string, copied: string[], madeBySetup: string[]): string {
  const forAll = (command: string, paths: string[]): string =>
    paths.length === 0 ? '' : `${command} -- ${paths.map(shellWord).join(' ')}`;
  return `set -e
branch=${shellWord(`refs/heads/${branch}`)}
rm -f "$(git rev-parse --git-path index.lock)"
added=0; git add --all --ignore-errors || added=$?
${forAll('git reset --quiet', madeBySetup)}
${forAll('git rm --quiet --cached --force --ignore-unmatch', copied)}
tree=$(git write-tree)
old=$(git rev-parse --quiet --verify "$branch" || true)
tip=$(git rev-parse --quiet --verify HEAD || echo "$old")
if [ "$(git rev-parse "$tip^{tree}")" != "$tree" ]; then
  tip=$(printf '%s\\n' ${shellWord(message)} | git commit-tree -p "$tip" "$tree")
fi
git update-ref "$branch" "$tip"
git symbolic-ref HEAD "$branch"
if [ -n "$old" ] && [ -z "$(git for-each-ref --contains "$old")" ]; then
  aside="$branch-$(git rev-parse --short "$old")"
  git update-ref "$aside" "$old"
  echo "it moved away from some of its commits, which are on \${aside#refs/heads/}"
  exit 1
fi
exit $added`;
}

/** It says what was asked and how that was judged. The model's own account proves nothing, and is left to the report. */
function commitMessage({ id, settings, ending, turns, criteria, checks }: Goal, followUp: string | undefined): string {
  const asked =
    followUp || settings.condition || `Make ${settings.checks.map((check) => `\`${check}\``).join(' and ')} pass`;
  const isDone = ending?.state === 'met' || ending?.state === 'finished';
  const subject = subjectOf(`${isDone ? '' : 'Unfinished: '}${asked}`);
  const proved = [
    ...criteria.map(({ text, met }) => `- ${met ? '' : 'Not met: '}${text}`),
    ...(isDone ? checks.map(({ command }) => `- \`${command}\` passes`) : []),
  ];
  const outcome = isDone
    ? `Done in ${count(turns, 'turn')}.`
    : ending && `The goal ${STATE_PHRASES[ending.state]}. ${ending.reason}`;
  const message = paragraphs(
    subject,
    !subject.endsWith(asked) && asked,
    [outcome, ...proved].join('\n'),
    `Goal: ${id}`,
  );
  return message.replace(/[^\P{Cc}\n\t]/gu, '');
}

/** The words with which the user reopened a goal that had been met. Its earlier work has a commit already. */
function followUpIn(folder: GoalFolder): string | undefined {
  const { metAt = Infinity } = folder.readWorktree();
  return readActions(folder.path).flatMap((action) =>
    action.kind === 'say' && action.at > metAt ? action.text : [],
  )[0];
}

function subjectOf(text: string): string {
  const line = oneLine(text.split('\n')[0] ?? '', 4 * SUBJECT_CHARS);
  return line.length <= SUBJECT_CHARS
    ? line
    : `${line.slice(0, SUBJECT_CHARS - 3).replace(/\W+\S*$/, '')}...`.toWellFormed();
}
