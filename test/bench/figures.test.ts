import { expect, test } from '@jest/globals';
import { table } from './figures.js';

test('the table gives ratios, and judges a target only where it has the figures', () => {
  const step = { measure: 'Step', unit: 'ms', ratioAtMost: 0.5 } as const;
  const turn = { measure: 'Turn', unit: 'ms', ratioAtMost: 1, value: 1234 } as const;
  const idle = { measure: 'Idle', unit: '%', under: 2, value: 1.5 } as const;
  const rows = table([{ ...step, value: 12 }, turn, idle], [{ ...step, value: 20 }]).split('\n');
  expect(rows.slice(2)).toEqual([
    '| Step | 12 ms | 20 ms | 0.60 | ratio at most 0.5 | **missed** |',
    '| Turn | 1,234 ms |  |  | ratio at most 1 |  |',
    '| Idle | 1.5 % |  |  | under 2 % | reached |',
  ]);
});
