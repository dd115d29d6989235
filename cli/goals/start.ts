import { randomBytes } from 'node:crypto';
import { basename } from 'node:path';
import { type Caller, GoalFolder } from '../../activities/store/goal-folder.js';
import { addAction, goalStartedBy, withShownChecks } from '../../activities/store/actions.js';
import { redactorFor, strictly } from '../../activities/store/redactors.js';
import { redactFields } from '../../activities/sandbox/secrets/redact.js';
import { keepDiskReserve } from '../../activities/store/disk-reserve.js';
import type { Settings } from '../../activities/store/settings.js';
import { KnownSecrets } from '../../activities/sandbox/secrets/known-secrets.js';
import { redactTyped } from '../../activities/sandbox/secrets/typed.js';
import { UserError } from '../../activities/util/user-error.js';
import { clearGoal, WORKER_IS_SILENT } from './clear.js';
import { announce } from '../../activities/store/inbox.js';
import { occupantOf } from './occupant.js';
import { recordGoal, withWorkspaceLock } from './workspace.js';
import type { WorktreePlan } from './worktree-plan.js';

const SLUG_CHARS = 20;
const FILLERS = new Set('a all an and are every in is of the to'.split(' '));

/** Starts a goal: in a new worktree if one is planned, and otherwise once the workspace is free or it is queued for it. */
export async function startGoal(
  home: string,
  given: Settings,
  caller: Caller,
  plan?: WorktreePlan,
): Promise<{ folder: GoalFolder; replaced?: string }> {
  // The settings outlive the goal, and the condition's first words go into its id.
  const secrets = new KnownSecrets(caller.env, given.workspace);
  for (const check of given.checks) secrets.addTyped(check);
  const settings = { ...given, condition: secrets.redact(given.condition) };
  keepDiskReserve(home);
  const folder = new GoalFolder(home, newId(home, settings));
  if (plan) {
    const { createWorktree } = await import('./worktree.js');
    store(folder, await createWorktree(folder, settings, plan), caller);
    return { folder };
  }
  return withWorkspaceLock(home, settings.workspace, async () => {
    const replaced = settings.after === undefined ? await vacate(home, settings.workspace) : undefined;
    store(folder, settings, caller);
    return { folder, replaced };
  });
}

/** Gives the id of the goal that it replaced. */
async function vacate(home: string, workspace: string): Promise<string | undefined> {
  const occupant = occupantOf(home, workspace);
  if (!occupant) return undefined;
  if (!(await clearGoal(occupant, 'replace')))
    throw new UserError(`Goal ${occupant.id} was ended, but no new one was started. ${WORKER_IS_SILENT}`);
  // Another may have been waiting for the workspace.
  await vacate(home, workspace);
  return occupant.id;
}

function store(folder: GoalFolder, settings: Settings, caller: Caller): void {
  folder.create();
  folder.writeCaller(caller);
  const action = addAction(folder, { kind: 'start', settings });
  const redact = redactorFor(folder);
  recordGoal(folder, settings);
  folder.publish(redactFields(goalStartedBy(folder.id, withShownChecks(action, redact)), strictly(redact)));
  announce(folder);
}

/** Six characters that are enough to type, then a few words that make it readable in Temporal's web UI. */
function newId(home: string, settings: Settings): string {
  const prefix = randomBytes(3).toString('hex');
  if (GoalFolder.ids(home).some((id) => id.startsWith(prefix))) return newId(home, settings);
  const slug = slugOf(redactTyped(settings.condition)) || slugOf(basename(settings.workspace));
  return slug ? `${prefix}-${slug}` : prefix;
}

function slugOf(text: string): string {
  const words = (text.toLowerCase().match(/[a-z0-9]+/g) ?? []).filter((word) => !FILLERS.has(word));
  return `${words.join('-')}-`.slice(0, SLUG_CHARS + 1).replace(/-?[^-]*$/, '');
}
