import { relative } from 'node:path';
import { withoutModelKey } from '../../activities/sandbox/secrets/variables.js';
import type { Changes, Settings } from '../../activities/store/settings.js';
import { factsOf } from '../../activities/model/catalog.js';
import { loginInWorkspace } from '../../activities/model/clouds/login-files.js';
import { isWithin } from '../../activities/util/files.js';
import { UserError } from '../../activities/util/user-error.js';
import type { Location } from '../goals/find.js';
import { assertFitWorkspace, workspaceOf } from '../goals/workspace.js';
import { type Flags, LOOP_TIME_DAYS } from './catalog.js';
import { pinnedModels, withFullLoginPaths } from './clouds.js';
import { takeStopClause, userText } from './condition.js';
import { configPath, loadConfig, loadProjectFile } from './config.js';
import { fromDefaults, fromFlags, fromVariables, merge, type SettingValues } from './parse.js';

const LOOP_TIME_MS = LOOP_TIME_DAYS * 86_400_000;
const LOOP_ONLY: SettingValues = { maxTurns: null, stallAfter: null };
const MAX_CHECKS = 50;
const MAX_CHECK_CHARS = 4000;

/** A goal as it would be in the user's checkout. */
export interface Draft {
  settings: Settings;
  wantsWorktree: boolean;
  /** What the project's own file has added. */
  project: SettingValues;
}

/** A new goal's settings. Flags beat a stop clause, which beats variables, which beat the config file and the defaults. */
export async function settingsFor(
  kind: Settings['kind'],
  typed: string | undefined,
  flags: Flags,
  { home, cwd }: Location,
): Promise<Draft> {
  const given = fromFlags(flags, cwd);
  const workspace = workspaceOf(cwd);
  const team = atTop(await loadProjectFile(workspace), relative(cwd, workspace));
  if (typed === undefined && !given.check && !(kind === 'goal' && team.check?.length)) throw nothingToDo(kind);
  const { condition, caps } = takeStopClause(
    typed === undefined ? '' : userText(typed, kind === 'goal' ? 'condition' : 'prompt'),
  );
  assertFitWorkspace(workspace, home);
  const { values, models, rules } = await loadConfig(home, workspace);
  const standing = merge(values, fromVariables(process.env, cwd));
  const sources = kind === 'goal' ? [standing] : [{ maxTime: LOOP_TIME_MS }, standing, LOOP_ONLY];
  const unset = {
    check: [],
    protect: [],
    allow: [],
    env: [],
    read: [],
    write: [],
    maxTokens: null,
    every: null,
    notify: null,
  };
  const { queue, worktree } = merge(standing, given);
  const wantsWorktree = Boolean(queue || worktree);
  const project = defined({
    ...(kind === 'goal' && { check: team.check, protect: team.protect }),
    // The user's own checkout is already set up, and an install there could undo what they have done by hand.
    ...(wantsWorktree && given.setup === undefined && { setup: team.setup }),
  });
  const changes = changesFrom(
    merge(unset, fromDefaults(), pinnedModels(process.env), ...sources, project, caps, given),
  );
  const settings = { effort: null, ...changes, kind, condition, workspace, cwd, models, rules } as Settings;
  if (kind === 'loop') settings.protect = [];
  assertSafeAccess(settings, home);
  const exposed = !wantsWorktree && loginInWorkspace(withFullLoginPaths(process.env), workspace);
  if (exposed) throw new UserError(exposed);
  const costIsAsked = (given.maxCost ?? caps.maxCost) !== undefined;
  if (!costIsAsked && settings.caps.tokens !== null && unpricedModel(settings)) settings.caps.costUsd = null;
  if (costIsAsked) settings.paysOverage = true;
  assertPriced(settings);
  return { settings, wantsWorktree, project };
}

/** The project's commands are written for its top folder, wherever the user stands. */
function atTop({ check, setup, ...rest }: SettingValues, top: string): SettingValues {
  const there = (command: string): string => (top === '' ? command : `cd ${top} && ${command}`);
  return { ...rest, check: check?.map(there), setup: setup && there(setup) };
}

/** The settings that these values name, and no others. */
export function changesFrom(values: SettingValues): Changes {
  const { maxTurns, maxTime, maxCost, maxTokens, stallAfter, check, checkTimeout, every, env, compactAt, ...rest } =
    values;
  // These two only ask for something, which `start` then works out.
  const { mcp: _mcp, worktree: _worktree, ...same } = rest;
  if (check && (check.length > MAX_CHECKS || check.some((command) => command.length > MAX_CHECK_CHARS))) {
    throw new UserError(
      `A goal can have ${MAX_CHECKS} checks of up to ${MAX_CHECK_CHARS} characters. Put longer ones in a script.`,
    );
  }
  const caps = defined({ turns: maxTurns, timeMs: maxTime, costUsd: maxCost, tokens: maxTokens, stall: stallAfter });
  const renamed = {
    checks: check && [...new Set(check)],
    checkTimeoutMs: checkTimeout,
    everyMs: every,
    passEnv: env,
    compactAtTokens: compactAt,
  };
  return { ...same, ...defined(renamed), ...(Object.keys(caps).length > 0 && { caps }) };
}

/** A cost cap can be kept only where prices are known. */
export function assertPriced(settings: Settings): void {
  const model = unpricedModel(settings);
  if (model === undefined || settings.caps.costUsd === null || settings.caps.tokens !== null) return;
  throw new UserError(
    `No price is known for the model "${model}", so the cost cap could not be kept. Check the name, cap it with --max-tokens (such as 20M), or give its price under [models."${model}"] in the config file.`,
  );
}

function unpricedModel(settings: Settings): string | undefined {
  const models =
    settings.kind === 'goal'
      ? [settings.model, settings.evaluatorModel, settings.auditModel ?? settings.model]
      : [settings.model];
  return models.find((model) => !factsOf(model, settings).price);
}

export function assertSafeAccess(
  { passEnv, read, write }: Pick<Settings, 'passEnv' | 'read' | 'write'>,
  home: string,
): void {
  const key = passEnv.find((name) => name in process.env && !(name in withoutModelKey(process.env)));
  if (key)
    throw new UserError(
      `--env ${key}: the model key is never passed to commands. Give them a key of their own, under another name.`,
    );
  const own = [...read, ...write].find((path) => isWithin(home, path));
  if (own)
    throw new UserError(
      `${own} is in goal's own state folder, and no goal may reach it. Leave it out of --read and --write.`,
    );
  const holder = write.find((path) => isWithin(path, configPath(home)));
  if (holder)
    throw new UserError(
      `--write ${holder} would let the goal write ${configPath(home)}, which grants permissions. Name a narrower path.`,
    );
}

function nothingToDo(kind: Settings['kind']): UserError {
  if (kind === 'loop') return new UserError('Give the prompt to repeat: goal loop "triage new issues" --every 1h');
  return new UserError(
    'Say what "done" means, with a condition, a check or both: goal start "the build has no warnings" --check "npm test"',
  );
}

function defined<Fields extends object>(fields: Fields): Partial<Fields> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Partial<Fields>;
}
