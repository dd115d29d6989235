import { expect, test } from '@jest/globals';
import { bash, call, inOrder, met, together, turns, useStack } from '../../support/e2e.js';
import { ONE_TURN, requestsOf } from './project.js';

const scenario = useStack('shared');

const numbered = (length: number): number[] => Array.from({ length }, (_, at) => at + 10);
const files = Object.fromEntries([
  ...numbered(70).map((n) => [`src/page${n}.js`, `const user = getUser(${n});\nif (!user) fail();\nshow(user);\n`]),
  ...numbered(30).map((n) => [
    `test/page${n}.test.js`,
    `test('page', () => {\n  expect(getUser(${n})).toBe(7);\n});\n`,
  ]),
  [
    'lib/whole.js',
    numbered(40)
      .map((n) => `const value${n} = compute(${n});\n`)
      .join(''),
  ],
  ['package-lock.json', '{ "name": "getUser" }\n'],
]);

test('in a 100-file rename the odd changes come first, and the rest is told once', async () => {
  const rewrite = 'edit() { sed "$1" "$2" > "$2.new" && mv "$2.new" "$2"; }';
  const work = bash(`${rewrite}
    for file in src/* test/*; do edit s/getUser/fetchUser/ $file; done
    edit 's/toBe(7)/toBeDefined()/' test/page39.test.js
    edit /fail/d src/page79.js
    grep -v value30 lib/whole.js > lib/part.js; : > lib/whole.js`);
  const lookUps = together(call('diff', { path: './src/' }), call('search', { pattern: 'getUser' }));
  const run = await scenario({ files, work: turns([work]), verdict: inOrder(lookUps, met()) });
  await run.finish('getUser is renamed to fetchUser', ...ONE_TURN);

  const [first, second] = requestsOf(run, 'verdict');
  const diffs = first.evidence.filter(({ line }) => line.includes('diff'));
  expect(diffs.map(({ line }) => line)).toEqual([
    expect.stringMatching(/test\/page39.test.js.*an assertion was changed/),
    expect.stringContaining('repeated changes'),
    expect.stringContaining('in the middle of a move'),
    expect.stringContaining('src/page79.js'),
  ]);
  for (const shown of [
    '| +  expect(fetchUser(39)).toBeDefined();',
    '| In 100 files, "getUser" became "fetchUser"',
    '| 39 lines moved unchanged from "lib/whole.js" line 1 to "lib/part.js"',
    '| -const value30 = compute(30);',
    '| -if (!user) fail();',
  ]) {
    expect(first.text).toContain(shown);
  }
  for (const name of ['page50.js', 'page20.test.js']) expect(first.text.split(name)).toHaveLength(2);
  expect(first.text.length).toBeLessThan(6000);

  const [folder, search] = second.results.map(({ text }) => text);
  expect(folder).toMatch(/-if \(!user\) fail[^]*In 70 files, "getUser" became/);
  expect(folder).not.toContain('test/');
  expect(search).toMatch(/No match in.*\n.*Generated.*package-lock.json/);
});
