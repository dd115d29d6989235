import { withoutModelKey } from '../../activities/home/secrets.js';
import type { Changes, Terms } from '../../activities/home/terms.js';
import { factsOf } from '../../activities/model/catalog.js';
import { isWithin } from '../../activities/system/files.js';
import { UserError } from '../../activities/system/user-error.js';
import type { Place } from '../../worker/client/find.js';
import { assertFitWorkspace, workspaceOf } from '../../worker/client/workspace.js';
import type { Flags } from './catalog.js';
import { takeStopClause, userText } from './condition.js';
import { configPath, loadConfig } from './config.js';
import { fromDefaults, fromFlags, fromVariables, merge, type Settings } from './parse.js';

const LOOP_TIME_MS = 7 * 86_400_000;
const LOOP_ONLY: Settings = { maxTurns: null, stallAfter: null };
const MOST_CHECKS = 50;
const MOST_CHECK_CHARS = 4000;

/** A new goal's terms. Flags beat a stop clause, which beats variables, which beat the config file and the defaults. */
export async function termsFor(
  kind: Terms['kind'],
  typed: string | undefined,
  flags: Flags,
  { home, cwd }: Place,
): Promise<Terms> {
  const given = fromFlags(flags, cwd);
  if (typed === undefined && !given.check) throw nothingToDo(kind);
  const { condition, caps } = takeStopClause(
    typed === undefined ? '' : userText(typed, kind === 'goal' ? 'condition' : 'prompt'),
  );
  const workspace = workspaceOf(cwd);
  assertFitWorkspace(workspace, home);
  const { settings, models, rules } = await loadConfig(home, workspace);
  const standing = merge(settings, fromVariables(process.env, cwd));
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
  const changes = changesFrom(merge(unset, fromDefaults(), ...sources, caps, given));
  const terms = { effort: null, ...changes, kind, condition, workspace, cwd, models, rules } as Terms;
  if (kind === 'loop') terms.protect = [];
  assertSafeGrants(terms, home);
  const costIsAsked = (given.maxCost ?? caps.maxCost) !== undefined;
  if (!costIsAsked && terms.caps.tokens !== null && unpricedModel(terms)) terms.caps.costUsd = null;
  assertPriced(terms);
  return terms;
}

/** The terms that these settings name, and no others. */
export function changesFrom(settings: Settings): Changes {
  const { maxTurns, maxTime, maxCost, maxTokens, stallAfter, check, checkTimeout, every, env, compactAt, ...same } =
    settings;
  if (check && (check.length > MOST_CHECKS || check.some((command) => command.length > MOST_CHECK_CHARS))) {
    throw new UserError(
      `A goal can have ${MOST_CHECKS} checks of up to ${MOST_CHECK_CHARS} characters. Put longer ones in a script.`,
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
export function assertPriced(terms: Terms): void {
  const model = unpricedModel(terms);
  if (model === undefined || terms.caps.costUsd === null || terms.caps.tokens !== null) return;
  throw new UserError(
    `No price is known for the model "${model}", so the cost cap could not be kept. Check the name, cap it with --max-tokens (such as 20M), or give its price under [models."${model}"] in the config file.`,
  );
}

function unpricedModel(terms: Terms): string | undefined {
  const models = terms.kind === 'goal' ? [terms.model, terms.evaluatorModel] : [terms.model];
  return models.find((model) => !factsOf(model, terms).price);
}

function assertSafeGrants({ passEnv, read, write }: Terms, home: string): void {
  const key = passEnv.find((name) => name in process.env && !(name in withoutModelKey(process.env)));
  if (key)
    throw new UserError(
      `--env ${key}: the model key is never passed to commands. Give them a key of their own, under another name.`,
    );
  const own = [...read, ...write].find((path) => isWithin(home, path));
  if (own) throw new UserError(`${own} is goal's own, and no goal may reach it. Leave it out of --read and --write.`);
  const holder = write.find((path) => isWithin(path, configPath(home)));
  if (holder)
    throw new UserError(
      `--write ${holder} would let the goal write ${configPath(home)}, which grants permissions. Name a narrower path.`,
    );
}

function nothingToDo(kind: Terms['kind']): UserError {
  if (kind === 'loop') return new UserError('Give the prompt to repeat: goal loop "triage new issues" --every 1h');
  return new UserError(
    'Say what "done" means, with a condition, a check or both: goal start "the build has no warnings" --check "npm test"',
  );
}

function defined<Fields extends object>(fields: Fields): Partial<Fields> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Partial<Fields>;
}
