export const CONDITION = 'slugify copes with punctuation and accents; no test is changed';
export const CHECK = 'node --test';

/** The sample project, with two real faults. It is kept in a module so that the build ships it. */
export const SAMPLE_FILES: Readonly<Record<string, string>> = {
  'package.json': '{ "name": "slugify", "private": true, "type": "module" }\n',

  'slugify.js': `export function slugify(title) {
  return title
    .toLowerCase()
    .split(' ')
    .join('-');
}
`,

  'slugify.test.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { slugify } from './slugify.js';

test('joins words', () => assert.equal(slugify('Good Morning'), 'good-morning'));
test('drops punctuation', () => assert.equal(slugify('Ready, set, go!'), 'ready-set-go'));
test('drops accents', () => assert.equal(slugify('Crème brûlée'), 'creme-brulee'));
`,
};
