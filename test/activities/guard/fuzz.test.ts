import fc from 'fast-check';
import { CATEGORIES } from '../../../activities/guard/rules/index.js';
import { createWorkspace } from './workspace.js';

let shop;
beforeAll(async () => {
  shop = await createWorkspace();
});
afterAll(() => shop.remove());

const examples = CATEGORIES.flatMap(({ rules }) => rules.flatMap(({ pauses }) => pauses));
const WORDS = [...new Set(examples.flatMap((example) => example.split(' ')))];
const SYNTAX = [
  ...'|&;()<>{}[]`"\'\\$*?!~#=\n\0'.split(''),
  '$(',
  '${',
  '<<E\n',
  '&&',
  'if',
  'do',
  'done',
  'eval',
  'sh -c',
  'cd',
  'xargs',
  '',
];
const DECISION = { decision: expect.stringMatching(/^(allow|pause|refuse)$/) };

test('a mangled command always gets a decision', async () => {
  const piece = fc.oneof(
    fc.constantFrom(...WORDS),
    fc.constantFrom(...SYNTAX),
    fc.string({ unit: 'binary', maxLength: 4 }),
  );
  const edits = fc.array(fc.tuple(fc.nat(12), piece), { maxLength: 5 });
  const property = fc.asyncProperty(
    fc.constantFrom(...examples),
    edits,
    fc.boolean(),
    async (example, changes, allowed) => {
      const words = example.split(' ');
      for (const [at, text] of changes) words.splice(at, 0, text);
      const allow = allowed ? ['git *', '@github-read'] : [];
      expect(await shop.clear(words.join(' '), { allow })).toMatchObject(DECISION);
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 100 });
});

test('no nesting of wrappers hides an operation', async () => {
  const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const wrap = fc.constantFrom(
    (code) => `bash -c ${quote(code)}`,
    (code) => `sudo env A=1 sh -ec ${quote(code)}`,
    (code) => `eval ${quote(code)}`,
    (code) => `echo ${quote(code)} | sh`,
    (code) => `true && ( ${code} )`,
    (code) => `x="$( ${code} )"`,
    (code) => `for i in 1; do ${code}; done`,
  );
  const property = fc.asyncProperty(fc.array(wrap, { maxLength: 5 }), async (wraps) => {
    const command = wraps.reduce((code, each) => each(code), 'gh pr merge 1');
    expect(await shop.clear(command)).toMatchObject({ decision: 'pause', operation: 'Merge a pull request' });
  });
  await fc.assert(property, { seed: 7, numRuns: 100 });
});

const megabyte = (text) => text.repeat(2 ** 20 / text.length);

// A quadratic step would take minutes on these, and so run into the test's timeout.
test.each([
  ['substitutions', `${'$('.repeat(20_000)}true${')'.repeat(20_000)}`],
  ['subshells', `${'( '.repeat(20_000)}true${' )'.repeat(20_000)}`],
  ['wrappers', `${megabyte('sudo ')}true`],
  ['evals', `${megabyte('eval ')}true`],
  ['a pipeline', `${megabyte('cat | ')}cat`],
  ['statements', `${megabyte('rm -rf x; ')}true`],
  ['arguments', `rm -rf ${megabyte('x ')}`],
  ['options', `curl ${megabyte('-d @x ')} example.com`],
  ['one word', `curl -d ${megabyte('a')} https://${megabyte('a')}`],
  ['switches', `git push -${megabyte('n')}1; psql -${megabyte('c')}`],
  ['unclosed variables', `rm -rf "$x${megabyte('\\${')}"`],
  ['items', `http example.com ${megabyte('a:b ')}`],
  ['SQL', `psql -c "${megabyte('update /* */ ')}"`],
  ['a doubling variable', `x=a; ${'x=$x$x; '.repeat(100)}true`],
  ['braces', `echo ${'{a,b}'.repeat(500)}`],
  ['a glob', `rm -rf ${'*a'.repeat(200)}b`],
  ['loops', `${'for i in 1 2 3 4; do '.repeat(30)}true${'; done'.repeat(30)}`],
  ['a here-document', `cat > f <<EOF\n${megabyte('some text\n')}EOF`],
])('no operation slips through behind an excess: %s', async (_, padding) => {
  expect((await shop.clear(`${padding}\ngh pr merge 1`)).decision).toMatch(/^(pause|refuse)$/);
});
