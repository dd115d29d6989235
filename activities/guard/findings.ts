import { needsCredentials, usesSecrets } from './effects/credentials.js';
import { shorten } from './effects/wording.js';
import { matchesPattern } from './patterns.js';
import type { Call, Word } from './reading/call.js';
import type { Line } from './reading/line.js';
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
  CATEGORIES.flatMap(({ name, rules }) => rules.map((rule) => ({ ...rule, category: name }))),
);
const REHEARSAL = /^(--help|--dry-?run(=(true|client|server))?|--what-?if)$/;
const TAKES_TEXT = /^(-[bdmsote]|--(body|message|subject|title|data|notes|text)?)$/;
const TIME_LIMIT_MS = 10_000;

/** Throws a RangeError if the line would take too long to judge. */
export async function findingsIn(line: Line): Promise<Finding[]> {
  const deadline = Date.now() + TIME_LIMIT_MS;
  const findings: Finding[] = [];
  for (const call of line.calls) {
    if (Date.now() > deadline) throw new RangeError('too much to judge');
    const own = line.context.rules.find(({ pattern }) => matchesPattern(pattern, call, { anyPath: true }));
    if (own) findings.push(finding(call, line, 'Your rules', own.reason, { scope: `matches "${own.pattern}"` }));
    if (!call.wraps && !isRehearsal(call)) findings.push(...(await builtInFindings(call, line)));
  }
  return findings;
}

/** The first rule of each category that the call breaks. */
async function builtInFindings(call: Call, line: Line): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const { entry: rule, rest } of RULES.find(call)) {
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
  const outside =
    place !== undefined || (effect.outside ?? (needsCredentials(call) || usesSecrets(call, line.context)));
  return { call, category, operation, scope, outside, named: effect.named ?? [] };
}

function isRehearsal({ program, args }: Call): boolean {
  // To many programs -h means something else, so it counts only after bare subcommands.
  if (/^([a-z]+ )+-h(elp)?$/.test(args.slice(0, 5).join(' ')) && !/^(shutdown|rsync)$/.test(program)) return true;
  if (program === 'aws' && /^([a-z][\w-]* )+help$/.test(args.slice(0, 4).join(' '))) return true;
  // After `--`, a word that looks like an option is an operand.
  const at = args.findIndex((arg) => arg === '--' || REHEARSAL.test(arg));
  if (at < 0 || args[at] === '--' || args.includes('--no-dry-run') || /^(false|none)$/.test(args[at + 1] ?? ''))
    return false;
  return at === 0 || !TAKES_TEXT.test(args[at - 1] ?? '');
}

function targets({ program }: Call, rest: string[]): string {
  return rest.some((arg) => !arg.startsWith('-') || arg.includes('='))
    ? shorten(rest.join(' '))
    : `whatever ${program} is set up to act on here`;
}
