import { expect, test } from '@jest/globals';
import { billedUsd, runToEnd } from '../../support/bills.js';
import { withClaudeCode } from '../../support/claude-code.js';
import {
  askUser,
  bash,
  call,
  criteria,
  inOrder,
  notMet,
  read,
  stopWith,
  text,
  thinkFor,
  together,
  turns,
  useStack,
} from '../../support/e2e.js';

const scenario = useStack('shared');

const files = { 'large.txt': 'a line of ordinary output, of the usual length\n'.repeat(600) };
const large = read('large.txt');

test("the first request has the project's instructions and the user's changes; a slow pace caches for an hour", async () => {
  const user = await scenario({ files: { 'CLAUDE.md': 'Indent with tabs.' } });
  user.workspace.write({ 'draft.txt': 'mine' });
  const { usage } = await runToEnd(user, 'it is done', '--every', '10m');

  const [first] = user.model.requestsOf('work');
  expect(first?.system).toContain('Indent with tabs.');
  expect(first?.text).toMatch(/They are the user's.*\n\?\? draft.txt/);
  expect(user.model.bills.find(({ kind }) => kind === 'work')).toMatchObject({ input: 0, cacheWrite5m: 0 });
  expect(usage.costUsd).toBeCloseTo(billedUsd(user.model.bills), 9);
});

test("compaction comes within the Models API's window, and keeps the goal, its criteria and the user's words", async () => {
  const user = await scenario({
    files,
    model: { modelsApi: true, contextWindow: 24_000 },
    criteria: criteria(['The parser accepts tabs.']),
    work: inOrder(askUser('Which parser?'), large, large, bash('true'), text('Done.')),
    summary: inOrder(together(text('First I will look.'), bash('touch never')), text('The lexer is finished.')),
  });
  await runToEnd(user, 'tabs are parsed', '--check', 'test -d .');
  await user.goal('say', 'The new one');
  await user.until('met');

  const [asked, askedAgain] = user.model.requestsOf('summary');
  expect([asked?.body.tool_choice, askedAgain?.body.tool_choice]).toEqual([undefined, { type: 'none' }]);
  expect(user.model.bills.find(({ kind }) => kind === 'summary')?.cacheRead).toBeGreaterThan(5000);
  const fresh = user.model.requestsOf('work')[3];
  expect(fresh?.body.messages).toHaveLength(1);
  const kept = [
    'tabs are parsed',
    'C1: The parser accepts tabs.',
    'test -d .',
    'Which parser?',
    'The new one',
    'The lexer is finished.',
    'partway',
  ];
  for (const words of kept) expect(fresh?.text).toContain(words);
  expect(user.workspace.has('never')).toBe(false);
});

test('a long conversation is summarised as a turn starts, and is kept if no summary comes', async () => {
  const long = [bash('mkdir -p sub && cd sub'), thinkFor(85_000, text('Done.'))];
  const user = await scenario({
    work: turns(long),
    verdict: notMet('The lexer drops tabs.'),
    summary: inOrder(text('The parser is finished.'), bash('touch never')),
  });
  await runToEnd(user, 'tabs are parsed', '--check', 'echo tab lost; false', '--max-turns', '4');

  const asked = user.model.requestsOf('summary');
  expect(asked.map(({ turn, step }) => `${turn}.${step}`)).toEqual(['2.1', '3.1', '3.1']);
  const [, second, third] = user.model.requestsOf('work').filter(({ step }) => step === 1);
  expect(second?.body.messages).toHaveLength(1);
  expect(second?.text).toMatch(
    /parser is finished.*is in \S+\/sub\..*read a file again.*drops tabs.*tab lost\n<\/output>/s,
  );
  expect(second?.text).not.toContain('partway');
  expect(third?.body.messages).toHaveLength(5);
  expect(third?.latest).toContain('No summary is needed');
});

test('through Claude Code too, a summary reads the cache and the work goes on from it', async () => {
  const reads = together(large, large, large, large);
  const user = await scenario({
    ...(await withClaudeCode()),
    files,
    work: inOrder(reads, reads, reads, text('Done.'), call('end_loop', { reason: 'Over.' }), text('Done.')),
    summary: text('The parser is finished.'),
  });
  await user.goal('loop', 'read the file', '--every', '1s');
  expect(await user.until('finished')).toMatchObject({ turns: 2 });

  const summaries = user.model.bills.filter(({ kind }) => kind === 'summary');
  expect(summaries.map(({ cacheRead }) => cacheRead > 80_000)).toEqual([true]);
  expect(user.model.requestsOf('work').at(-1)?.text).toContain('The parser is finished.');
}, 300_000);

test('after "prompt is too long" the work goes on, and later conversations are summarised in time', async () => {
  const work = inOrder(large, ...Array(7).fill(large), bash('true'), text('Done.'));
  const user = await scenario({ files, work, model: { contextWindow: 30_000 } });
  expect(await runToEnd(user, 'it is done')).toMatchObject({ state: 'met', turns: 1 });
  expect(user.takeRejections()).toEqual([expect.stringContaining('prompt is too long')]);
  expect(user.model.requestsOf('summary').length).toBeGreaterThan(0);
});

test.each([
  ['the first prompt does not fit', 1, { files: { 'AGENTS.md': 'Be brief. '.repeat(2000) } }],
  ['no first result fits', 3, { files, work: large }],
  ['each reply fills the window', 0, { work: stopWith('model_context_window_exceeded', text('So')) }],
])('a context that is too small blocks the goal: %s', async (_, rejections, script) => {
  const user = await scenario({ ...script, model: { contextWindow: 5000 } });
  const { state, reason, usage } = await runToEnd(user, '--check', 'false');
  expect({ state, reason }).toEqual({ state: 'blocked', reason: expect.stringContaining('--model') });
  expect(user.takeRejections()).toHaveLength(rejections);
  expect(usage.work.requests).toBeLessThanOrEqual(3);
});
