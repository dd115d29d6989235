import type { Line } from './reading/line.js';
import { readOptions } from './reading/options.js';
import type { GuardDecision } from './types.js';

const ONLY_READS = /^(status|list|watch|logs|diff|report|guard|doctor|help)$/;

/** A refusal if the line would use `goal` itself for anything but reading. */
export function controlAttempt({ calls }: Line): GuardDecision | undefined {
  for (const { program, words, args } of calls) {
    if (program !== 'goal' && program !== 'goal-orchestrator') continue;
    const verb = readOptions(words, 'C').operands[0]?.text;
    if (!verb || ONLY_READS.test(verb) || (args.length === 2 && /^(--help|-h)$/.test(args[1] ?? ''))) continue;
    const message =
      'Only the user can start, approve, change or end a goal, so this was not run. ' +
      'If you need a decision from them, use ask_user.';
    return { decision: 'refuse', operation: "Use goal's own controls", message };
  }
  return undefined;
}
