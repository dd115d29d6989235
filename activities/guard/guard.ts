import { controlAttempt } from './controls.js';
import { needsCredentials } from './effects/credentials.js';
import { Loss } from './effects/loss.js';
import { type Finding, findingsIn } from './findings.js';
import { goalWrittenSettings, usesAddedRemote } from './git-settings.js';
import { mayRunOutsideAsTyped } from './outside-sandbox.js';
import { matchesPattern } from './patterns.js';
import { type Call, lineage, type Word } from './reading/call.js';
import { Hits } from './reading/hits.js';
import { type Line, readLine } from './reading/line.js';
import { deletion } from './rules/deletion.js';
import { sharedRefAttempt } from './shared-refs.js';
import type { GuardDecision, GuardContext } from './types.js';

const MAX_SHOWN = 10;

/** Decides whether a command may run now, and on which side of the sandbox. Runs nothing but git, to read. */
export async function guardCommand(command: string, context: GuardContext): Promise<GuardDecision> {
  // Outside the sandbox, /tmp is the real one.
  const seen = context.outside ? { ...context, hostPath: (path: string) => path, isScratch: () => false } : context;
  try {
    const line = readLine(command, seen);
    const guarded = await decide(command, line);
    return guarded.decision === 'refuse' ? guarded : { ...guarded, ...line.hits.field() };
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    const operation = 'Run a command that is too long or too deeply nested for the guard to read';
    const { outside, workspace } = context;
    return { decision: 'pause', outside, category: 'Unreadable', operation, scope: 'not known', hits: [workspace] };
  }
}

/** Decides whether a file tool may replace the file at this absolute path. */
export async function overwritePause(path: string, context: GuardContext): Promise<GuardDecision> {
  const hits = new Hits(context);
  const loss = new Loss(context, hits);
  await loss.add(path, { through: true, unsavedOnly: true });
  const scope = loss.effect()?.scope;
  const common = { outside: false, ...hits.field() };
  return scope
    ? { decision: 'pause', category: deletion.name, operation: 'Overwrite a file', scope, ...common }
    : { decision: 'allow', ...common };
}

async function decide(command: string, line: Line): Promise<GuardDecision> {
  const { context, syntaxError } = line;
  const control = controlAttempt(line) ?? (await sharedRefAttempt(line));
  if (control) return control;

  const findings = await findingsIn(line);
  const open = findings.filter(({ call, named }) => !isAllowed(call, context, named));
  const outside = context.outside || findings.some((finding) => finding.outside);
  if (syntaxError && open.length === 0) {
    const message = `The command is not valid shell (${syntaxError}), so it was not run. Fix it and try again.`;
    return { decision: 'refuse', operation: 'Run a command that cannot be parsed', message };
  }

  const outsideCalls = allowedOutside(line, findings, open);
  // A fetch from a remote that the goal added needs no approval as long as it goes without the user's credentials.
  const mayStayInside = outsideCalls.length > 0 && findings.length === 0 && !context.outside;
  const fetchesOnly = outsideCalls.every(({ program, args }) => program === 'git' && args[0] === 'fetch');
  if (mayStayInside && fetchesOnly && (await usesAddedRemote(outsideCalls, context)))
    return { decision: 'allow', outside: false };
  if (outsideCalls.length > 0 && !mayRunOutsideAsTyped(command, line, outsideCalls)) return askToSplit(outsideCalls);
  if (open[0]) return { decision: 'pause', outside, category: open[0].category, ...summarize(findings) };
  if (outsideCalls.length === 0) {
    if (context.outside) return sandboxPause('the whole command, with your files, credentials and secret variables');
    return { decision: 'allow', outside: false, ...(findings.length > 0 && summarize(findings)) };
  }

  const settings = await goalWrittenSettings(outsideCalls, context);
  if (settings) return sandboxPause(`git would obey the config or hooks in ${settings}, which the goal has changed`);
  const plain = { operation: 'Run outside the sandbox', scope: 'with your credentials' };
  return { decision: 'allow', outside: true, ...(findings.length > 0 ? summarize(findings) : plain) };
}

/** Allowing a script allows the commands in it. Allowing those commands does not allow the script. */
function isAllowed(call: Call, { allow }: GuardContext, named: Word[] = []): boolean {
  if (allow.length === 0) return false;
  const mustBeNamed = (word: Word): boolean => named.some(({ text }) => word.text.includes(text));
  const candidates = named.length > 0 ? [call] : lineage(call);
  const leaves = call.place !== undefined || needsCredentials(call);
  return candidates.some(
    (each) =>
      !(each.script && leaves) &&
      allow.some((pattern) => matchesPattern(pattern, each, { anyPath: true, mustBeNamed })),
  );
}

/** The calls that the allow list would take out of the sandbox. */
function allowedOutside({ calls, context }: Line, findings: Finding[], open: Finding[]): Call[] {
  const held = new Set(open.flatMap(({ call }) => lineage(call)));
  const needing = new Set(findings.filter(({ outside }) => outside).map(({ call }) => call));
  const needsOutside = (call: Call): boolean =>
    needing.has(call) || (!call.script && (context.outside || needsCredentials(call)));
  return calls.filter((call) => !held.has(call) && needsOutside(call) && isAllowed(call, context));
}

function askToSplit([call]: Call[]): GuardDecision {
  const name = [call?.program, call?.args[0]].filter(Boolean).join(' ');
  const message =
    `"${name}" is allowed to run outside the sandbox, but the rest of this line would then run outside too. Split the line: ` +
    'run that command alone, with its words spelled out and no wrapper, variable, substitution, pipe, redirection to a ' +
    'file, or option that changes its configuration or the programs it starts. A leading `cd` and `2>&1` are fine.';
  return { decision: 'refuse', operation: 'Take more than the allowed command out of the sandbox', message };
}

function sandboxPause(scope: string): GuardDecision {
  return { decision: 'pause', outside: true, category: 'Sandbox', operation: 'Run outside the sandbox', scope };
}

function summarize(findings: Finding[]): { operation: string; scope: string } {
  const join = (texts: string[]): string => {
    const distinct = [...new Set(texts)];
    const more = distinct.length > MAX_SHOWN ? [`and ${distinct.length - MAX_SHOWN} more`] : [];
    return [...distinct.slice(0, MAX_SHOWN), ...more].join('; ');
  };
  return {
    operation: join(findings.map(({ operation }) => operation)),
    scope: join(findings.map(({ scope }) => scope)),
  };
}
