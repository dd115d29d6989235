import { existsSync, linkSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type ChangesTo, type PublicAction, redefinesDone, withChanges } from '../../workflows/state/after-action.js';
import { type Approval, type Goal, newGoal, type PublicSettings } from '../../workflows/state/goal.js';
import type { Redact } from '../sandbox/secrets/redact.js';
import { shownChecks } from '../sandbox/secrets/shown-checks.js';
import { errorCode, readJson, writeJson } from '../util/files.js';
import { UserError } from '../util/user-error.js';
import { downtimeOf } from './downtime.js';
import { actionsFolder, upgradeAction } from './format-1.js';
import type { GoalFolder } from './goal-folder.js';
import { type Changes, changesAccess, needsSetup, type Settings } from './settings.js';

export type ActionBody =
  | { kind: 'start'; settings: Settings }
  | { kind: 'resume' | 'amend'; changes: Changes }
  | { kind: 'say'; text: string }
  | { kind: 'approve'; approval: Approval; always: boolean }
  | { kind: 'deny'; approval: Approval; reason: string }
  | { kind: 'restore'; checkpoint: string }
  | { kind: 'pause' | 'clear' | 'replace' };

/** Something that the user did to a goal. Only the CLI writes one, in a folder that the goal's commands cannot reach. */
export type Action = ActionBody & { number: number; at: number; downtimeMs?: number };

const PUBLIC = [
  'kind',
  'condition',
  'checks',
  'caps',
  'everyMs',
  'workspace',
  'model',
  'evaluatorModel',
  'auditModel',
  'worktree',
  'queue',
  'after',
];

export function readActions(goalPath: string, after = 0): Action[] {
  const [folder, actions] = [actionsFolder(goalPath), [] as Action[]];
  for (let number = after + 1; ; number++) {
    const path = join(folder, `${number}.json`);
    // This is asked between all steps, and there is rarely a new action. A failed read would cost an exception.
    const action = existsSync(path) && readJson<object>(path);
    if (!action) return actions;
    actions.push({ ...upgradeAction(action), number } as Action);
  }
}

/** A link fails where the name is taken, so writers need no lock to keep an order. */
export function addAction({ home, path }: Pick<GoalFolder, 'home' | 'path'>, body: ActionBody): Action {
  const folder = actionsFolder(path);
  const draft = join(folder, `new-${process.pid}`);
  const action = { ...body, at: Date.now(), downtimeMs: downtimeOf(home) };
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeJson(draft, action, { flush: true });
  for (let number = 1; ; number++) {
    try {
      linkSync(draft, join(folder, `${number}.json`));
      rmSync(draft);
      return { ...action, number };
    } catch (error) {
      if (errorCode(error) !== 'EEXIST') throw error;
    }
  }
}

/** What all of a goal's actions add up to. It is the only source of permissions. */
export function settingsAfter([start, ...later]: readonly Action[]): Settings {
  if (start?.kind !== 'start') throw new UserError("The goal's settings are missing from its folder.");
  return later.reduce(
    (settings, action) => ('changes' in action ? withChanges(settings, action.changes) : settings),
    start.settings,
  );
}

export const readSettings = (goalPath: string): Settings => settingsAfter(readActions(goalPath));

/** The action with its checks as their results will name them: without the secrets that the user typed into them. */
export function withShownChecks(action: Action, redact: Redact): Action {
  if (action.kind === 'start') {
    return { ...action, settings: { ...action.settings, checks: shownChecks(action.settings.checks, redact) } };
  }
  if (!('changes' in action) || !action.changes.checks) return action;
  return { ...action, changes: { ...action.changes, checks: shownChecks(action.changes.checks, redact) } };
}

/** The goal as the action that started it leaves it. */
export function goalStartedBy(id: string, start: Action): Goal {
  return newGoal(id, publicPart(settingsAfter([start])) as PublicSettings, start.at, start.downtimeMs);
}

export function publicAction(action: Action): PublicAction {
  const { number, kind, at, downtimeMs } = action;
  return { number, kind, at, downtimeMs, ...('changes' in action && publicChanges(action.changes)) };
}

/** Whether no earlier verdict counts after these changes. */
export const redefines = (changes: Changes): boolean => redefinesDone(publicChanges(changes));

function publicChanges(changes: Changes): Omit<PublicAction, 'number' | 'kind' | 'at'> {
  return {
    changes: publicPart(changes),
    allows: changes.allow !== undefined,
    ...(needsSetup(changes) && { needsSetup: true }),
    ...(changes.protect && { protects: true }),
    ...(changesAccess(changes) && { changesAccess: true }),
  };
}

function publicPart(settings: Changes): ChangesTo<PublicSettings> {
  return Object.fromEntries(Object.entries(settings).filter(([name]) => PUBLIC.includes(name)));
}
