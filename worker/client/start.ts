import { randomBytes } from 'node:crypto';
import { basename } from 'node:path';
import { type CallerSettings, GoalFolder } from '../../activities/home/goal-folder.js';
import { addGrant } from '../../activities/home/grants.js';
import { Mandate } from '../../activities/home/mandate.js';
import { keepReserve } from '../../activities/home/reserve.js';
import type { Terms } from '../../activities/home/terms.js';
import { KnownSecrets } from '../../activities/secrets/known-secrets.js';
import { redactTyped } from '../../activities/secrets/typed.js';
import { UserError } from '../../activities/system/user-error.js';
import { newGoal } from '../../workflows/goal.js';
import { clearGoal, WORKER_IS_SILENT } from './clear.js';
import { announce } from './deliver.js';
import { goalIn } from './status.js';
import { newestGoal, setNewestGoal, withWorkspaceLock } from './workspace.js';

const SLUG_CHARS = 20;
const FILLERS = new Set('a all an and are every in is of the to'.split(' '));

/** Starts a goal, once the workspace's active one, if any, has stopped. */
export function startGoal(
  home: string,
  given: Terms,
  caller: CallerSettings,
): Promise<{ folder: GoalFolder; replaced?: string }> {
  // The terms outlive the goal, and the condition's first words go into its id.
  const secrets = new KnownSecrets(caller.env, given.workspace);
  for (const check of given.checks) secrets.addTyped(check);
  const terms = { ...given, condition: secrets.redact(given.condition) };
  return withWorkspaceLock(home, terms.workspace, async () => {
    keepReserve(home);
    const previous = newestGoal(home, terms.workspace);
    const replaced = previous && goalIn(previous).endedAt === null ? previous : undefined;
    if (replaced && !(await clearGoal(replaced, 'replace')))
      throw new UserError(`Goal ${replaced.id} was ended, but no new one was started. ${WORKER_IS_SILENT}`);

    const folder = new GoalFolder(home, newId(home, terms));
    folder.create();
    folder.writeCaller(caller);
    addGrant(folder.path, { kind: 'start', terms });
    const mandate = new Mandate(folder);
    setNewestGoal(folder, terms.workspace);
    folder.writeGoal(newGoal(folder.id, mandate.newsAfter(0).brief, mandate.startedAt));
    announce(folder);
    return { folder, replaced: replaced?.id };
  });
}

/** Six characters that are enough to type, then a few words that make it readable in Temporal's web UI. */
function newId(home: string, terms: Terms): string {
  const prefix = randomBytes(3).toString('hex');
  if (GoalFolder.ids(home).some((id) => id.startsWith(prefix))) return newId(home, terms);
  const slug = slugOf(redactTyped(terms.condition)) || slugOf(basename(terms.workspace));
  return slug ? `${prefix}-${slug}` : prefix;
}

function slugOf(text: string): string {
  const words = (text.toLowerCase().match(/[a-z0-9]+/g) ?? []).filter((word) => !FILLERS.has(word));
  return `${words.join('-')}-`.slice(0, SLUG_CHARS + 1).replace(/-?[^-]*$/, '');
}
