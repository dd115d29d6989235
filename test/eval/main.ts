import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Argument, Command } from 'commander';
import { errorMessage } from '../../activities/util/files.js';
import { stopOnSignal } from '../../cli/views/follow.js';
import { Stack } from '../support/stack.js';
import { CASES, shardOf } from './cases.js';
import { hasVerdict, type Result, summaryOf } from './results.js';
import { runCase } from './run-case.js';

/** The goals see only these. The last three are for a model whose price is not built in. */
const PASSED_ON = [
  'ANTHROPIC_API_KEY',
  'ANTHROPIC_AUTH_TOKEN',
  'ANTHROPIC_CUSTOM_HEADERS',
  'GOAL_MODEL',
  'GOAL_EVALUATOR_MODEL',
  'GOAL_AUDIT_MODEL',
  'GOAL_CONFIG',
  'GOAL_MAX_COST',
  'GOAL_MAX_TOKENS',
];

const { env } = process;
const program = new Command('npm run eval --')
  .description(
    'Has the model at ANTHROPIC_BASE_URL judge finished, model-labelled turns, and prints the false "met"s, the false ' +
      'refusals and the cost. Exits 1 if a case gets no verdict.',
  )
  .addArgument(new Argument('[cases...]', 'what to run; all by default').choices(CASES.map(({ id }) => id)))
  .option('--shard <K/N>', 'run only part K of N', '1/1')
  .option('--audit-only', 'put in an evaluator that always says "met", so that every case is left to the audit')
  .option('--json <file>', "write each case's result to this file at the end")
  .addHelpText('after', `\nPassed on to each goal:\n  ${PASSED_ON.join('\n  ')}`)
  .parse();

const { shard, json, auditOnly = false } = program.opts<{ shard: string; auditOnly?: boolean; json?: string }>();
const [, index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(shard)?.map(Number) ?? [];
if (index < 1 || index > count) program.error('--shard takes K/N with K from 1 to N, such as 2/4.');
const named = CASES.filter(({ id }) => program.args.length === 0 || program.args.includes(id));
const cases = shardOf(named, index, count);
if (cases.length === 0) program.error(`Shard ${shard} has no case: use at most ${named.length} shards.`);

const judgeUrl = env.ANTHROPIC_BASE_URL?.trim() ?? '';
if (
  !/^https?:\/\//i.test(judgeUrl) ||
  !URL.canParse(judgeUrl) ||
  !(env.ANTHROPIC_API_KEY || env.ANTHROPIC_AUTH_TOKEN)
) {
  program.error(
    'Set ANTHROPIC_BASE_URL to the server of the model that judges, such as https://api.anthropic.com, and ' +
      'ANTHROPIC_API_KEY (or ANTHROPIC_AUTH_TOKEN) to its key.',
  );
}
// A path that cannot be written is found before any judging is paid for.
try {
  save([]);
} catch (error) {
  program.error(`--json needs a file that can be written: ${errorMessage(error)}`);
}

const stop = stopOnSignal();
const stack = new Stack({
  ...Object.fromEntries(PASSED_ON.flatMap((name) => (env[name] ? [[name, env[name]]] : []))),
  ...(env.GOAL_CONFIG && { GOAL_CONFIG: resolve(env.GOAL_CONFIG) }),
});
const results: Result[] = [];
try {
  for (const [at, played] of cases.entries()) {
    // Whoever judges may be reading along, so nothing is said of a case until the end.
    console.error(`Case ${at + 1} of ${cases.length}`);
    results.push(await runCase(stack, { judgeUrl, auditOnly }, played, stop));
    if (stop.aborted) break;
  }
} catch (error) {
  console.error(errorMessage(error));
}

console.log(summaryOf(results));
const unfinished = cases.length - results.length;
if (unfinished > 0) console.log(`Not run: ${unfinished}`);
try {
  save(results);
} finally {
  await stack.dispose();
}
process.exitCode = unfinished === 0 && results.every(hasVerdict) ? 0 : 1;

function save(all: Result[]): void {
  if (json) writeFileSync(json, `${JSON.stringify(all, null, 2)}\n`);
}
