import { sum } from '../figures.js';
import type { Exchange } from '../workload.js';
import type { SharedRow } from './row.js';

export const bytes: SharedRow = async ({ workload }) => {
  const exchanges = (await workload.run({ turns: 25, outputBytes: 2048 })).exchanges();
  const kilobytes = (count: (exchange: Exchange) => number) => sum(exchanges.map(count)) / 1000;
  const evaluator = kilobytes(({ role, kind, requestBytes }) =>
    role === 'verdict' || kind === 'criteria' ? requestBytes : 0,
  );
  const uncached = kilobytes((exchange) => exchange.requestBytes * uncachedShare(exchange));
  const all = kilobytes(({ requestBytes }) => requestBytes);
  return [
    { measure: '25 turns of 2 KB steps: evaluator input', unit: 'KB', value: evaluator, ratioAtMost: 0.15 },
    { measure: 'The same: input that no cache could serve', unit: 'KB', value: uncached, ratioAtMost: 0.2 },
    { measure: 'The same: all input', unit: 'KB', value: all, ratioAtMost: 0.7 },
  ];
};

function uncachedShare({ input, cacheWrite5m, cacheWrite1h, cacheRead }: Exchange): number {
  return 1 - cacheRead / (input + cacheWrite5m + cacheWrite1h + cacheRead);
}
