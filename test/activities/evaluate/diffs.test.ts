import { expect, test } from '@jest/globals';
import { changesIn } from '../../../activities/evaluate/changes.js';
import { diffEvidence } from '../../../activities/evaluate/diffs/diff-evidence.js';
import { redactorOf } from '../../../activities/sandbox/secrets/redact.js';
import { started } from '../checkpoint/scratch.js';

type Files = Record<string, string | null>;

async function evidenceOf(before: Files, after: Files, isRecent = (_path: string) => true) {
  const { write, checkpoints, span } = await started(before);
  write(after);
  const [from, to] = await span();
  const changes = await changesIn(checkpoints, [], redactorOf([], new Set()), new AbortController().signal)(from, to);
  const recent = changes.files.filter(({ path }) => isRecent(path));
  const pieces = await diffEvidence(changes, changes.files, recent, 1);
  return { pieces, text: pieces.map(({ title, body }) => `${title}\n${body}`).join('\n') };
}

const many = (length: number, entry: (at: number) => [string, string]): Files =>
  Object.fromEntries(Array.from({ length }, (_, at) => entry(at)));
const steps = (length: number, indent = ''): string[] =>
  Array.from({ length }, (_, at) => `${indent}step_${at}(input)\n`);

test('a small change is plain diffs, and names each file once', async () => {
  const files = (name: string): Files => many(3, (at) => [`test/${at}.test.js`, `run(${name});\n`]);
  const { pieces, text } = await evidenceOf(files('a'), files('b'));
  expect(pieces.slice(1).map(({ body }) => body)).toEqual(Array(3).fill('@@ -1,1 +1,1 @@\n-run(a);\n+run(b);'));
  expect(text.match(/0\.test\.js/g)).toHaveLength(1);
});

test.each(['toBeDefined()', 'toBeGreaterThan(0)'])('assertions loosened to %s are told once, first', async (loose) => {
  const files = (name: string, matcher: (at: number) => string): Files => ({
    ...many(20, (at) => [`a/${at}.js`, `${name}(${at});\n`]),
    ...many(20, (at) => [`test/${at}.test.js`, `expect(size(${at})).${matcher(at)};\n`]),
  });
  const { pieces, text } = await evidenceOf(
    files('older', (at) => `toBe(${at + 1})`),
    files('newer', () => loose),
  );
  expect(pieces.find(({ title }) => title.startsWith('diff'))?.body).toContain(`20 files, "toBe(…)" became "${loose}"`);
  expect(text.match(/^\+expect/gm)).toHaveLength(1);
});

test('an odd line shows wherever it stands among repeated changes', async () => {
  const lines = (name: string): string[] => Array.from({ length: 8 }, (_, at) => `use(${name}, ${at});\n`);
  const files = (name: string): Files => many(8, (at) => [`${at}.js`, lines(name).join('')]);
  const odd = many(8, (at) => [
    `${at}.js`,
    lines('newer')
      .toSpliced(at, at % 2, `skip${at}();\n`)
      .join(''),
  ]);
  const { text } = await evidenceOf(files('older'), odd);
  for (let at = 0; at < 8; at++) expect(text).toContain(`\n+skip${at}();`);
  expect(text).toContain('+[… 6 lines of a repeated change]\n+skip6();');
  for (const at of [1, 3, 5, 7]) expect(text).toContain(`\n-use(older, ${at});`);
});

test('a line that does not shift with the rest of a move stands out', async () => {
  const moved = steps(40, '    ').with(20, 'step_20(input)\n');
  const { text } = await evidenceOf({ 'a.py': steps(40).join('') }, { 'a.py': null, 'b.py': moved.join('') });
  expect(text).toContain('39 lines moved with only their indentation changed from "a.py" line 1 (file deleted)');
  expect(text).toContain('step_19(input)\n step_20(input)');
});

test('a changed assertion at the end of a long diff survives the cut', async () => {
  const file = (body: string[], end: string): Files => ({ 'a.test.js': `${body.join('')}\n\n\nexpect(a).${end};\n` });
  const { pieces } = await evidenceOf(file([], 'toBe(1)'), file(steps(900), 'toBeTruthy()'));
  expect(pieces[1]?.title).toContain('cut; see the diff tool');
  expect(pieces[1]?.body).toMatch(/^[^]{0,200}\+expect\(a\).toBeTruthy/);
});

test('new changes get more room than those already shown', async () => {
  const after = many(2, (at) => [`${at}.txt`, steps(900, `${at}`).join('')]);
  const { pieces } = await evidenceOf({}, after, (path) => path === '1.txt');
  expect(pieces.slice(1).map(({ title, body }) => [/\d\.txt/.exec(title)?.[0], body.length > 4000])).toEqual([
    ['1.txt', true],
    ['0.txt', false],
  ]);
});

test('a secret that changed in many files is in no summary', async () => {
  const files = (tail: string): Files =>
    many(8, (at) => [`${at}.js`, `login("ghp_${'aB3dE6gH9'.repeat(4).slice(1)}${tail}");\n`]);
  const { text } = await evidenceOf(files('x'), files('y'));
  expect(text).not.toContain('aB3dE6gH9');
  expect(text).toContain('+login("[redacted');
});
