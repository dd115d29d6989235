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
import { goalIn } from './status.js';
import { newestGoal, setNewestGoal, withWorkspaceLock } from './workspace.js';

const SLUG_CHARS = 20;
const FILLERS = new Set('a all an and are every in is of the to'.split(' '));

/** Starts a goal, once the workspace's active one, if any, has stopped. */
export function startGoal(
  home: string,
  given: Settings,
  caller: Caller,
): Promise<{ folder: GoalFolder; replaced?: string }> {
  // The settings outlive the goal, and the condition's first words go into its id.
  const secrets = new KnownSecrets(caller.env, given.workspace);
  for (const check of given.checks) secrets.addTyped(check);
  const settings = { ...given, condition: secrets.redact(given.condition) };
  return withWorkspaceLock(home, settings.workspace, async () => {
    keepDiskReserve(home);
    const previous = newestGoal(home, settings.workspace);
    const replaced = previous && goalIn(previous).endedAt === null ? previous : undefined;
    if (replaced && !(await clearGoal(replaced, 'replace')))
      throw new UserError(`Goal ${replaced.id} was ended, but no new one was started. ${WORKER_IS_SILENT}`);

    const folder = new GoalFolder(home, newId(home, settings));
    folder.create();
    folder.writeCaller(caller);
    const action = addAction(folder.path, { kind: 'start', settings });
    const redact = redactorFor(folder);
    setNewestGoal(folder, settings.workspace);
    folder.publish(redactFields(goalStartedBy(folder.id, withShownChecks(action, redact)), strictly(redact)));
    announce(folder);
    return { folder, replaced: replaced?.id };
  });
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
