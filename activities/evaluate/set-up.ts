import type { Outcome } from '../../workflows/state/after-report.js';
import { oneLine, shortId } from '../../workflows/words.js';
import type { Journal } from '../journal/journal.js';
import type { Shell } from '../sandbox/shell/types.js';
import { GoalFolder } from '../store/goal-folder.js';
import { type Settings, setupOf } from '../store/settings.js';
import { PLAIN_GIT, uncommittedWork } from '../store/worktree.js';
import type { Approvals } from '../tools/approvals/approvals.js';
import type { Control } from '../tools/control.js';
import type { SharedWorkspace } from '../tools/workspace/shared-workspace.js';
import type { TurnCheckpoints } from '../tools/workspace/turn-checkpoints.js';
import { commitAt, uncommittedPaths } from '../util/workspace-git.js';
import { outputOf } from './checks.js';

const SHOWN_CHARS = 600;

interface Parts {
  folder: GoalFolder;
  journal: Journal;
  settings: Settings;
  approvals: Approvals;
  shell: Shell;
  shared: SharedWorkspace;
  checkpoints: TurnCheckpoints;
  control: Control;
}

/** Makes the workspace ready for the checks. In a new worktree this precedes the first checkpoint, so it is no change of the goal's. */
export async function setUp(parts: Parts): Promise<Outcome | undefined> {
  const { folder, journal, settings, checkpoints } = parts;
  const isFresh = settings.worktree !== undefined && journal.state.evaluation.lastTree === undefined;
  const obstacle = isFresh && settings.after !== undefined && (await takeResultOf(settings.after, parts));
  if (obstacle) return obstacle;

  const command = setupOf(settings);
  if (command === undefined || journal.state.isSetUp) return undefined;
  const permission = await parts.approvals.forCommand(
    { call: 'setup', command, cwd: settings.cwd, outside: false },
    false,
  );
  if (permission.kind === 'needs_person') return permission;
  const fix = `\`goal resume ${shortId(folder.id)}\` tries again; add --setup "COMMAND" to change it, or --setup none.`;
  if (permission.kind === 'refused') return { kind: 'blocked', reason: `The set-up was denied. ${fix}` };

  if (!isFresh) await checkpoints.start();
  const { outside, allowed, hits = [] } = permission;
  journal.append({ type: 'call', role: 'evaluator', id: 'setup', tool: 'setup', what: command, outside, allowed });
  parts.control.doing(`set-up: ${command}`);
  const run = (): Promise<Ran> => runIn(parts, command, outside);
  const { exitCode, output } = await (isFresh ? run() : parts.shared.asGoal(hits, run));
  if (isFresh) folder.updateWorktree({ madeBySetup: (await uncommittedPaths(settings.workspace)) ?? [] });
  journal.append({ type: 'setup', command, exitCode, output });
  if (exitCode === 0) return undefined;
  const failure = `The set-up \`${oneLine(command, 200)}\` failed (exit ${exitCode}), and \`goal logs\` has its output. It ends:`;
  return { kind: 'blocked', reason: `${failure}\n${output.slice(-SHOWN_CHARS).trim()}\n${fix}` };
}

/** Moves the branch up to that of the goal that this one follows. Doing so again changes nothing. */
async function takeResultOf(id: string, parts: Parts): Promise<Outcome | undefined> {
  const followed = new GoalFolder(parts.folder.home, id);
  const { workspace, worktree } = followed.readPublished()?.settings ?? {};
  if (!workspace || !worktree) return undefined;
  const { commit, problem } = followed.readWorktree();
  const blocked = (why: string): Outcome => ({
    kind: 'blocked',
    reason: `It cannot start from the work of goal ${id}: ${why}. Fix that, then run \`goal resume ${shortId(parts.folder.id)}\`.`,
  });
  if (problem && (await uncommittedWork(followed, workspace))?.length)
    return blocked(`some of it is not committed, in ${workspace}`);
  // The user may have added to the branch since, or merged and deleted it.
  const tip = (await commitAt(parts.settings.workspace, `refs/heads/${worktree.branch}`)) ?? commit;
  if (!tip) return blocked(`its branch ${worktree.branch} is gone`);
  const merge = `git merge --quiet --ff --no-edit --no-verify-signatures ${tip} || { git merge --abort; exit 1; }`;
  const { exitCode, output } = await runIn(parts, PLAIN_GIT + merge, false);
  return exitCode === 0 ? undefined : blocked(oneLine(output, 300));
}

interface Ran {
  exitCode: number;
  output: string;
}

async function runIn({ shell, settings, control }: Parts, command: string, outside: boolean): Promise<Ran> {
  const { cwd, checkTimeoutMs: timeoutMs } = settings;
  const result = await shell.run({ command, by: 'setup', cwd, outside, timeoutMs, signal: control.signal });
  return { exitCode: result.exitCode, output: outputOf(result, timeoutMs) };
}
