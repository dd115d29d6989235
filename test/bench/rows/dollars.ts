import { billedUsd } from '../../support/bills.js';
import type { Exchange } from '../workload.js';
import type { SharedRow } from './row.js';

export const dollars: SharedRow = async ({ workload }) => {
  const played = await workload.run({ turns: 20, steps: 20, outputBytes: 2048 });
  const bills = played.exchanges().map((exchange) => ({ ...exchange, model: modelToCharge(exchange) }));
  const input = 100 * billedUsd(bills.map((bill) => ({ ...bill, output: 0 })));
  const withSummaries = 100 * billedUsd(bills.map((bill) => (bill.kind === 'summary' ? bill : { ...bill, output: 0 })));
  return [
    { measure: '20 turns of 20 steps of 2 KB: price of all input', unit: 'cents', value: input, ratioAtMost: 0.45 },
    { measure: "The same, with the summaries' output", unit: 'cents', value: withSummaries },
  ];
};

/** Behind a base URL the peer judges with its working model. It is charged for the small one, as our evaluator is. */
function modelToCharge({ role, kind }: Exchange): string {
  const isEvaluator = kind === 'criteria' || (role === 'verdict' && kind !== 'audit');
  return isEvaluator ? 'claude-haiku-5-5' : 'claude-opus-5-6';
}
