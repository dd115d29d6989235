import { expect, test } from '@jest/globals';
import { wildcard } from '../../../activities/guard/effects/glob.js';

test.each([
  ['*.log', 'a b.log', true],
  ['*.log', 'a.LOG', false],
  ['*', '.env', true],
  ['!a*', '!ab', true],
  ['#*#', '#a#', true],
  ['a ', 'a', false],
  ['[!a]?', 'bc', true],
  ['[^a]?', 'ac', false],
  ['[[:digit:]]*', '1a', true],
  ['./src/*', './src/a/b', true],
  ['**', 'a/b', true],
  ['(shop)*', '(shop)1', true],
  ['\\*', 'a', false],
  ['a*b', 'a\nb', true],
  ['!(keep)', 'a', undefined],
  [`${'*a'.repeat(20)}*b`, 'a'.repeat(250), false],
])('%j against %j is %s', (pattern, text, expected) => {
  expect(wildcard(pattern)(text)).toBe(expected);
});
