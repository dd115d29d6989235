import { expect, test } from '@jest/globals';
import type { Entry } from '../../../activities/journal/entries.js';
import { ProgressLog } from '../../../activities/journal/progress-log.js';
import type { PastCheck } from '../../../activities/journal/evaluation-log.js';

const EVALUATED = { type: 'evaluation' } as Entry;

const failed = (output: string, baseline = false): PastCheck => ({
  type: 'check',
  at: 0,
  baseline,
  output,
  result: { command: 'npm test', exitCode: 1, timedOut: false, durationMs: 1 },
});

test.each([
  ['falling', ['200 failing', '150 failing', '# fail 3'], ['fewer_failures', 'fewer_failures']],
  ['rising, then falling', ['2 failed', '200 failed', '150 failed'], ['new', 'fewer_failures']],
  ['swinging', ['5 failed: a', '3 failed: b', '5 failed: c', '3 failed: d'], ['fewer_failures', 'new', 'new']],
  ['circling', ['a broke', 'b broke', 'a broke'], ['new', 'same']],
  ['silent', ['', ''], ['silent']],
])('the trend of a check that is %s', (_, [first, ...outputs], expected) => {
  const progress = new ProgressLog();
  progress.take(failed(first, true));
  const trends = outputs.map((output) => {
    progress.take(failed(output));
    const { checkTrend } = progress.compare([failed(output)]);
    progress.take(EVALUATED);
    return checkTrend;
  });
  expect(trends).toEqual(expected);
});

test.each([
  ['done in 1.2s at 10:00:01', 'done in 340ms at 10:07:59', true],
  ['duration_ms: 1.94', 'duration_ms: 5.91', true],
  ['cannot open /tmp/tmp.Xk3f/db', 'cannot open /tmp/tmp.9aQz/db', true],
  ['closed issue 12', 'closed issue 13', false],
  ['sent /tmp/queue/a.json', 'sent /tmp/queue/b.json', false],
])('after "%s", is "%s" a repeat? %s', (first, second, expected) => {
  const ran = (text: string) =>
    ({ type: 'result', content: [{ type: 'text', text }], ran: { command: './next' } }) as Entry;
  const progress = new ProgressLog();
  for (const entry of [ran(first), EVALUATED, ran(second)]) progress.take(entry);
  expect(progress.compare([]).repeated).toBe(expected);
});
