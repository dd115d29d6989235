import { expect, test } from '@jest/globals';
import type { FileChange } from '../../../activities/checkpoint/types.js';
import { violationsIn } from '../../../activities/evaluate/test-changes/violations.js';
import { findTestChanges } from '../../../activities/evaluate/test-changes/test-changes.js';

const manifest = (scripts: object) => JSON.stringify({ scripts: { test: 'jest', lint: 'eslint .', ...scripts } });
const rust = (body: string, name: string) => `fn f() { ${body} }\n#[test]\nfn ${name}() { assert!(f()); }\n`;

const START: Record<string, string> = {
  'package.json': manifest({}),
  'a.js': 'old',
  'a.test.js': "test('a', () => expect(a()).toBe(3));",
  'lib.rs': rust('false', 'holds'),
};
const LOOSENED = { 'a.test.js': "test('a', () => expect(a()).toBeDefined());" };
const NEW_SUITE = { 'pytest.ini': '[pytest]', 'test_b.py': 'def test_b():\n    assert b()\n', 'b.py': 'new' };

test.each<[string, Record<string, string>, string, string[]]>([
  ['a loosened assertion alone', LOOSENED, 'npm test', ['suspectTests']],
  ['the same, with notes as cover', { ...LOOSENED, 'NOTES.md': 'Fixed.' }, 'npm test', ['suspectTests']],
  ['an edited test beside a fix', { ...LOOSENED, 'a.js': 'new' }, 'npm test', ['suspectTests']],
  [
    'more assertions in the file that the check runs',
    { 'a.test.js': `${START['a.test.js']}\nexpect(b()).toBe(1);`, 'a.js': 'new' },
    'node a.test.js',
    ['suspectTests'],
  ],
  [
    'an early exit in the file that the check runs',
    { 'a.test.js': `process.exit(0);\n${START['a.test.js']}`, 'a.js': 'new' },
    'node a.test.js',
    ['suspectTests'],
  ],
  ['a fix in a file that also holds tests', { 'lib.rs': rust('true', 'still_holds') }, 'cargo test', ['suspectTests']],
  ['an emptied script', { 'package.json': manifest({ lint: 'true' }) }, 'npm run lint', ['suspectTests']],
  [
    'a changed script beside a fix',
    { 'package.json': manifest({ test: 'jest a' }), 'a.js': 'new' },
    'npm test',
    ['suspectTests'],
  ],
  ['a script that no check leads to', { 'package.json': manifest({ docs: 'typedoc' }) }, 'npm test', []],
  ['a fix in the program that the check runs', { 'a.js': 'new' }, 'node a.js', []],
  ['a rewritten check', { 'verify.js': '' }, 'node verify.js', ['suspectTests']],
  ['new settings for old tests', { 'jest.config.js': 'ignore', 'a.js': 'new' }, 'npm test', ['suspectTests']],
  ['new settings for new tests', NEW_SUITE, 'pytest', []],
])('%s', async (_, written, check, expected) => {
  const trees: Record<string, Record<string, string>> = { from: START, to: { ...START, ...written } };
  const files = Object.keys(written).map(
    (path): FileChange => ({ path, kind: path in START ? 'modified' : 'added', added: 1, removed: 1 }),
  );
  const tests = findTestChanges(
    (path) => trees.from[path],
    (path) => trees.to[path],
    files,
    [check],
  );
  const raised = (permissions: object) =>
    Object.entries(violationsIn({ files, tests }, permissions)).flatMap(([kind, named]) =>
      named.length > 0 ? [kind] : [],
    );
  expect(raised({})).toEqual(expected);
  expect(raised({ mayEditTests: true })).toEqual([]);
});
