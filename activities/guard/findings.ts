import { needsCredentials, usesSecrets } from './effects/credentials.js';
import { shorten } from './effects/wording.js';
import { matchesPattern } from './patterns.js';
import { type Call, lineage, type Word } from './reading/call.js';
import type { Line } from './reading/line.js';
import { isDryRun } from './reading/dry-run.js';
import { CATEGORIES } from './rules/index.js';
import { CommandIndex } from './rules/match.js';
import type { Effect } from './rules/rule.js';

/** One irreversible thing that a line would do. */
export interface Finding {
  call: Call;
  category: string;
  operation: string;
  scope: string;
  outside: boolean;
  named: Word[];
}

const RULES = new CommandIndex(
  CATEGORIES.flatMap(({ name, rules, isFallback }) => rules.map((rule) => ({ ...rule, category: name, isFallback }))),
);
const TIME_LIMIT_MS = 10_000;

/** Throws a RangeError if the line would take too long to judge. */
export async function findingsIn(line: Line): Promise<Finding[]> {
  const deadline = Date.now() + TIME_LIMIT_MS;
  const findings: Finding[] = [];
  for (const call of line.calls) {
    if (Date.now() > deadline) throw new RangeError('too much to judge');
    const own = line.context.rules.find(({ pattern }) => matchesPattern(pattern, call, { anyPath: true }));
    if (own) findings.push(finding(call, line, 'Your rules', own.reason, { scope: `matches "${own.pattern}"` }));
    if (!call.wraps && !isDryRun(call)) findings.push(...(await builtInFindings(call, line, own !== undefined)));
  }
  return findings;
}

/** The first rule of each category that the call breaks. */
async function builtInFindings(call: Call, line: Line, breaksUsersRule: boolean): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const { entry: rule, rest } of RULES.find(call)) {
    if (rule.isFallback && (breaksUsersRule || findings.length > 0)) break;
    if (findings.some(({ category }) => category === rule.category)) continue;
    if (rule.with?.test(call.args.join(' ')) === false || rule.unless?.test(call.args.join(' '))) continue;
    const effect = rule.assess ? await rule.assess(call, line) : { scope: targets(call, rest) };
    if (effect) findings.push(finding(call, line, rule.category, rule.reason, effect));
  }
  return findings;
}

function finding(call: Call, line: Line, category: string, operation: string, effect: Effect): Finding {
  const { place, script } = call;
  const scope = `${effect.scope}${place ? `, on ${place.name}` : ''}${script ? ` (in ${script.label})` : ''}`;
  const outside = place !== undefined || (effect.outside ?? needsToLeave(call, line, effect));
  const described = effect.detail ? `${operation} (${effect.detail})` : operation;
  return { call, category, operation: described, scope, outside, named: effect.named ?? [] };
}

function needsToLeave(call: Call, { context }: Line, { probablySignsIn }: Effect): boolean {
  if (needsCredentials(call)) return true;
  if (probablySignsIn === undefined) return usesSecrets(call, context);
  // An unknown program could load code that the goal wrote, so it never leaves the sandbox without the user being
  // asked.
  const isListed = lineage(call).some((each) =>
    context.allow.some((pattern) => matchesPattern(pattern, each, { anyPath: true })),
  );
  return !isListed && (probablySignsIn || usesSecrets(call, context));
}

function targets({ program }: Call, rest: string[]): string {
  return rest.some((arg) => !arg.startsWith('-') || arg.includes('='))
    ? shorten(rest.join(' '))
    : `whatever ${program} is set up to act on here`;
}
