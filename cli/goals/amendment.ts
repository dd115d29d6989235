import { readSettings } from '../../activities/store/actions.js';
import type { GoalFolder } from '../../activities/store/goal-folder.js';
import { type Changes, changesAccess, type Settings } from '../../activities/store/settings.js';
import type { Environment } from '../../activities/util/environment.js';
import { UserError } from '../../activities/util/user-error.js';
import { withChanges } from '../../workflows/state/after-action.js';
import { loadConfig } from '../settings/config.js';
import { assertPriced, assertSafeAccess } from '../settings/resolve.js';
import { assertFreeOfCheckout } from './worktree-plan.js';

/** What the flags of `amend`, `resume` or `say` ask for. Its lists hold only what was typed. */
export interface Amendment {
  asked: Changes;
  dropsAllow?: boolean;
}

const LISTS_THAT_ADD = ['protect', 'allow', 'passEnv', 'read', 'write'] as const;

/** The changes to store. It throws if they would leave settings that `start` refuses. */
export function changesFor(folder: GoalFolder, { asked, dropsAllow }: Amendment): Changes {
  const { passEnv = [], read = [], write = [] } = asked;
  assertSafeAccess({ passEnv, read, write }, folder.home);
  const settings = readSettings(folder.path);
  const changes: Changes = { ...(dropsAllow && { allow: [] }), ...asked };
  if (asked.caps?.costUsd !== undefined) changes.paysOverage = true;
  for (const name of LISTS_THAT_ADD) {
    const [added, kept] = [asked[name], name === 'allow' && dropsAllow ? [] : settings[name]];
    if (added) changes[name] = [...new Set([...kept, ...added])];
  }
  if (settings.worktree) assertFreeOfCheckout(asked, settings.worktree.checkout);
  if (settings.kind === 'loop') assertFitsLoop(settings, asked);
  assertSound(withChanges(settings, changes));
  return changes;
}

/** A model that is new to the goal may have its price in the config. */
export async function withPrices(folder: GoalFolder, amendment: Amendment): Promise<Amendment> {
  const settings = readSettings(folder.path);
  const { models } = await loadConfig(folder.home, settings.workspace);
  return { ...amendment, asked: { ...amendment.asked, models: { ...settings.models, ...models } } };
}

/** `env` is what the goal's environment will be. Patterns and checks that the goal had before are not warned of again. */
export async function preflightAmended(folder: GoalFolder, amendment: Amendment, env: Environment): Promise<void> {
  const { preflight } = await import('../preflight.js');
  const { protect = [], checks = [] } = amendment.asked;
  const settings = withChanges(readSettings(folder.path), changesFor(folder, amendment));
  await preflight(folder.home, { ...settings, protect, checks }, env);
}

export const needsPreflight = (asked: Changes): boolean => changesAccess(asked) || !!asked.protect || !!asked.notify;

/** Those of the named variables that are set. */
export function variablesIn(env: Environment, names: readonly string[] = []): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => names.includes(name)));
}

/** A loop that got a turn cap from the words of its prompt can have that changed. */
function assertFitsLoop(loop: Settings, { checks = [], protect = [], caps }: Changes): void {
  if (checks.length + protect.length > 0)
    throw new UserError('A loop is never judged, so it takes no checks and protects no files.');
  if ((caps?.turns && loop.caps.turns === null) || caps?.stall)
    throw new UserError('A loop has no turn or stall cap. Bound it with --max-time or --max-cost.');
}

function assertSound(settings: Settings): void {
  if (settings.condition === '' && settings.checks.length === 0)
    throw new UserError('That would leave nothing to judge by. Add a --condition or a --check.');
  assertPriced(settings);
}
