import { expect, test } from '@jest/globals';
import { code, fenced, prose, table } from '../../../cli/views/markdown.js';

test.each([
  ['`sum` adds', '`sum` adds'],
  ['ask @team/core', 'ask `@team/core`'],
  ['$1 of $5', '\\$1 of \\$5'],
  ['<b>a</b>\n# b', '\\<b\\>a\\</b\\> \\# b'],
  ['![x](http://a.invalid/x)', '!\\[x\\](`http://a.invalid/x)`'],
  ['`a``<b>`', '`a` `<b>`'],
])('prose: %j', (text, written) => {
  expect(prose(text)).toBe(written);
});

test('text cannot close its own span, fence or cell', () => {
  expect(code('a`b')).toBe('`` a`b ``');
  expect(fenced('```')).toBe('````\n```\n````');
  expect(table(['A'], [[code('a | b')]])).toBe('| A |\n| --- |\n| `a \\| b` |');
});

test('a long table keeps its first and last rows', () => {
  const rows = Array.from({ length: 500 }, (_, at) => [String(at + 1)]);
  expect(table(['Turn'], rows)).toMatch(/\| 20 \|\n\| … 460 more \|\n\| 481 \|/);
});
