import { expect, test } from '@jest/globals';
import { firstThatFit, head, headAndTail } from '../../../activities/util/excerpts.js';

test.each([
  ['headAndTail', (text: string) => headAndTail(text, 100, 'see the rest')],
  ['head', (text: string) => head(text, 100, 'see the rest')],
  ['firstThatFit', (text: string) => firstThatFit(text.split('\n'), 100, 'see the rest')],
])('%s cuts only where that saves more than its marker adds', (_, cut) => {
  for (let length = 0; length < 300; length++) {
    const text = 'line\n'.repeat(60).slice(0, length);
    expect(cut(text) === text || cut(text).length < length).toBe(true);
    expect(cut(text).length).toBeLessThan(150);
  }
});
