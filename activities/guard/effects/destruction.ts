import { isWithin } from '../../util/files.js';
import { inspect } from '../../util/inspect.js';
import { absolute, type Call, lineage } from '../reading/call.js';
import type { Line } from '../reading/line.js';
import type { Effect } from '../rules/rule.js';
import { type Action, actionOf } from './action.js';
import { managesService, needsCredentials } from './credentials.js';
import { remoteDatabase } from './database.js';
import { isHarmless } from './harmless.js';
import { isTestRun } from './made-by-goal.js';
import { actsOnOwn } from './resources.js';
import { isDestructive, isDisposable, partsOf, verbIn } from './verbs.js';
import { shorten } from './wording.js';

const INTERPRETER = /^(python[\d.]*|pypy3?|node|tsx|ts-node|ruby|perl|php|java|lua|rscript)$/;
/** Their arguments name the project's own tasks, which we cannot read. */
const TASK_RUNNER = /^(just|task|invoke|inv|mage|gulp|grunt|mvnw?|gradlew?|ant|sbt|lein|mill)$/;
/** Frameworks' own commands. They lie in the project, but their verbs mean what they do in an installed program. */
const FRAMEWORK = /^(manage\.py|artisan|console|rails|rake)$/;
const INSTALLED = /(^|\/)(node_modules|vendor|\.?venv)\//;
const BUILT = /(^|\/)(target|build|dist|out)\//;
/** Runners that take their program from the project's dependencies. */
const RUNS_DEPENDENCY =
  /^(npx|pnpx|bunx|npm|pnpm|yarn|bun|uv|poetry|pipenv|pdm|hatch|rye|pixi|bundle|composer|php|python.*)$/;
/** After one of these, the other words name tests, or what is to be generated. */
const NAMES_FOLLOW = /^(tests?|spec|e2e|bench|make\w+|start\w+|collectstatic)(:|$)/;
/** Build commands. Their forcing and removing options affect only their own output. */
const BUILDS = /^(check|build|dev|develop)([:_]|$)/;
/** Things that are live whatever the program. */
const LIVE = /^(secrets?|dns|records?|passwords?|firewall)$/;
const DATA = /^(db|database|schema|data|tables?|queues?|buckets?|volumes?|backups?|snapshots?)$/;
const DESTRUCTIVE_OPTION = /^((remove|prune|zero|vacuum)(-|$)|(accept-data-loss|full-refresh)$)/;
const FORCING_OPTION = /^(force|replace|overwrite(-.*)?)$/;
const WRITES = /sync|push|deploy|import|restore|upload/;
const DESTRUCTIVE_QUERY =
  /^\s*(drop\s+(table|database|schema|keyspace)|truncate\s+table|delete\s+from)\s|\bDETACH DELETE\b/i;
const EMULATOR = /endpoint-url[ =]http:\/\/(localhost|127\.0\.0\.1)|^(kv|r2|d1)\b.* --local\b/;

/** The general rule: a destructive verb of a program that is not known to be harmless. */
export function assessVerbs(typed: Call, line: Line): Effect | undefined {
  if (typed.isFunction || typed.place?.isFresh || isHarmless(typed)) return undefined;
  const call = INTERPRETER.test(typed.program) ? scriptOf(typed) : typed;
  if (!call || (call !== typed && isHarmless(call)) || EMULATOR.test(call.args.join(' '))) return undefined;

  const action = actionOf(call);
  const isProjects = call !== typed || isProjectFile(call, line);
  const phrase = destructivePhrase(call, action, isProjects || TASK_RUNNER.test(call.program));
  if (phrase === undefined || (isProjects && isGoalsProgram(call, line))) return undefined;
  const remote = remoteDatabase(call, line);
  if ((isTestRun(call) && !remote && !needsCredentials(call)) || actsOnOwn(call, line, action)) return undefined;
  return {
    scope: shorten([call.program, ...call.args].join(' ')),
    detail: shorten(`${call.program} ${phrase}`),
    probablySignsIn: !isProjects && !isDependency(call) && !TASK_RUNNER.test(call.program),
  };
}

/** The words that make a call destructive. A project names its own tasks freely, so there only the plainest verbs count. */
function destructivePhrase(call: Call, { nouns, verb, phrase }: Action, isTask: boolean): string | undefined {
  const isLive = managesService(call);
  const [first = ''] = phrase;
  if (!isLive && (NAMES_FOLLOW.test(first) || (BUILDS.test(first) && verb?.kind !== 'destroys'))) return undefined;
  const byName = call.name.known && !isTask ? verbIn(call.program) : undefined;
  const isNamedSo = byName?.kind === 'destroys' || /^(remove|uninstall|rollback)$/.test(byName?.text ?? '');
  if (isNamedSo && !byName?.objects.some(isDisposable)) return '';
  if (verb?.kind === 'spares' || verb?.kind === 'creates') return destructiveQuery(call, isLive);

  const objects = [...partsOf(nouns.at(-1) ?? ''), ...(verb?.objects ?? [])];
  if (verb && !isLive && objects.some(isDisposable)) return undefined;
  const isStored =
    verb?.text === 'clean'
      ? objects.some((noun) => DATA.test(noun))
      : isLive || objects.some((noun) => LIVE.test(noun)) || call.program.includes('dns');
  if (verb && (isTask ? verb.kind === 'destroys' : isDestructive(verb) || isStored)) return phrase.join(' ');
  // Alone, `--force` mostly means "build again". It counts where it forces a subcommand or a transfer.
  const canForce = phrase.length > 0 || WRITES.test(call.program) || call.args.some((arg) => arg.includes('://'));
  const option = call.args.map(optionName).find((name) => {
    if (partsOf(name).some(isDisposable)) return false;
    return (
      verbIn(name)?.kind === 'destroys' ||
      (!isTask && (DESTRUCTIVE_OPTION.test(name) || (canForce && FORCING_OPTION.test(name))))
    );
  });
  return option ? [...phrase.slice(0, 3), `--${option}`].join(' ') : destructiveQuery(call, !isTask);
}

/** Empty for an operand, and for an option that turns something off. */
function optionName(arg: string): string {
  // File system shells spell their subcommands like options.
  if (/^-rmr?$/.test(arg)) return 'remove';
  return (
    /^--?(?!(?:no|skip|keep|without|ignore|allow|on)-)([a-z][\w-]+)(?:$|=(?!(?:false|no|0)$))/i.exec(arg)?.[1] ?? ''
  );
}

function destructiveQuery({ args }: Call, counts: boolean): string | undefined {
  return counts ? args.map((arg) => DESTRUCTIVE_QUERY.exec(arg)?.[0]).find(Boolean) : undefined;
}

/** The script that an interpreter runs, as a call of its own. */
function scriptOf(call: Call): Call | undefined {
  const at = call.args.findIndex((arg) => !arg.startsWith('-'));
  const name = call.words[at];
  if (!name || !/^[\w./-]+\.\w+$/.test(name.text)) return undefined;
  const program = name.text.slice(name.text.lastIndexOf('/') + 1).toLowerCase();
  return { ...call, name, program, words: call.words.slice(at + 1), args: call.args.slice(at + 1) };
}

function isProjectFile({ name, program, cwd, place }: Call, { context }: Line): boolean {
  if (place || !name.text.includes('/') || FRAMEWORK.test(program) || INSTALLED.test(name.text)) return false;

  const path = absolute(cwd, name.text);
  return !path || isWithin(context.workspace, path) || context.isScratch(path);
}

/** A program that the goal wrote or built is the work itself, and running it is how the goal tries it out. */
function isGoalsProgram({ name, cwd, place }: Call, { context }: Line): boolean {
  const path = place ? undefined : absolute(cwd, name.text);
  const stats = path ? inspect(context.hostPath(path)) : undefined;
  return BUILT.test(name.text) || (stats !== undefined && !context.isUsersTime(stats.birthtimeMs));
}

function isDependency(call: Call): boolean {
  const isRunByProject = ({ program, script }: Call): boolean => script !== undefined || RUNS_DEPENDENCY.test(program);
  return FRAMEWORK.test(call.program) || INSTALLED.test(call.name.text) || lineage(call).some(isRunByProject);
}
