import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { Goal, Worktree } from '../../workflows/state/goal.js';
import { count, oneLine, paragraphs } from '../../workflows/words.js';
import { isOutputName } from '../guard/effects/build-output.js';
import { readActions } from '../store/actions.js';
import type { GoalFolder } from '../store/goal-folder.js';
import { runGitScript } from '../store/worktree.js';
import { errorMessage, isWithin } from '../util/files.js';
import { shellWord } from '../util/shell-word.js';
import { commitAt } from '../util/workspace-git.js';

const SUBJECT_CHARS = 72;

/** Commits what an ended goal left in its worktree. `changed` are the files that differ from how it began, if known. */
export async function commitWork(
  folder: GoalFolder,
  goal: Goal,
  { branch, checkout }: Worktree,
  changed: readonly string[] | undefined,
): Promise<void> {
  const { workspace } = goal.settings;
  const { copied, madeBySetup: made } = folder.readWorktree();
  const isUntouched = (path: string): boolean => changed?.every((file) => !isWithin(path, file)) ?? false;
  const madeBySetup = made.filter((path) => isOutputName(basename(path)) || isUntouched(path));
  const script = commitScript(branch, commitMessage(goal, followUpIn(folder)), copied, madeBySetup);
  const problem = existsSync(workspace)
    ? await runGitScript(folder, folder.readCaller()?.env ?? process.env, script).catch(errorMessage)
    : 'the worktree was deleted';
  const met = goal.ending?.state === 'met' && problem === undefined && { metAt: Date.now() };
  folder.updateWorktree({ madeBySetup, problem, commit: await commitAt(checkout, `refs/heads/${branch}`), ...met });
}

/**
 * It does not use `git commit`, since the goal may have left HEAD on another branch, detached, or in mid-merge. The new
 * commit descends from both HEAD and the goal's branch, and no other branch moves.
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
tips=$(git rev-parse --quiet --verify HEAD || true; git rev-parse --quiet --verify "$branch" || true)
tip=$(git merge-base --independent $tips)
if [ "$(git rev-parse $(printf '%s^{tree} ' $tip))" != "$tree" ]; then
  tip=$(printf '%s\\n' ${shellWord(message)} | git commit-tree $(printf -- '-p %s ' $tip) "$tree")
fi
git update-ref "$branch" "$tip"
git symbolic-ref HEAD "$branch"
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
  const outcome = isDone ? `Done in ${count(turns, 'turn')}.` : `Ended as ${ending?.state}. ${ending?.reason}`;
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
