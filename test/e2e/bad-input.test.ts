import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { API_KEY, MAIN, processesIn, type RunOptions, Stack } from '../support/e2e.js';

const stack = new Stack({ ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: 'http://127.0.0.1:9' });
const workspace = stack.workspace();
const config = join(stack.root, 'typo.toml');
writeFileSync(config, '# Caps\nmax_trns = 3\n');

afterAll(() => stack.dispose());

const CASES: [what: string, args: string[], cause: RegExp, options?: RunOptions][] = [
  ['no condition', ['start'], /Say what "done" means/],
  ['an empty condition', ['start', ' '], /condition is empty/],
  ['a long condition', ['start', 'x'.repeat(4001)], /4,001 characters, and the limit is 4,000/],
  ['a condition without quotes', ['start', 'the', 'tests', 'pass'], /in quotes/],
  ['an empty input', ['start', '--file', '-'], /--file - gave no text/, { input: '\n' }],
  ['an unknown flag', ['start', 'x', '--max-turn', '3'], /--max-turn'.*--max-turns/s],
  ['an unknown command', ['staus'], /no command "staus".*goal status/],
  ['a bad number', ['start', 'x', '--max-turns', '2.5'], /--max-turns cannot be "2.5": give a whole number/],
  ['a bare duration', ['start', 'x', '--max-time', '90'], /--max-time cannot be "90".*90m/],
  ['a bad variable', ['start', 'x'], /GOAL_MAX_COST cannot be "lots"/, { env: { GOAL_MAX_COST: 'lots' } }],
  ['a bad config', ['start', 'x'], /line 2: .*"max_trns".*"max_turns"/, { env: { GOAL_CONFIG: config } }],
  ['a pattern outside the workspace', ['start', 'x', '--protect', '../a'], /names nothing in the workspace/],
  ['a network cut with no sandbox', ['start', 'x', '--no-network', '--no-sandbox'], /Only the sandbox can cut/],
  ['a missing folder', ['start', 'x', '-C', 'nowhere'], /no folder .*nowhere/],
  ['a folder below a file', ['start', 'x', '-C', 'README.md/x'], /no folder .*README.md\/x/],
  ['the home folder', ['start', 'x'], /your home folder/, { cwd: stack.userHome }],
  ["goal's own code", ['start', 'x', '-C', dirname(MAIN)], /holds code that goal itself runs/],
  ['a writable Node', ['start', 'x', '--write', dirname(process.execPath)], /holds code that goal itself runs/],
  ['the root', ['start', 'x', '-C', '/'], /the root folder/],
  ['no key', ['start', 'x'], /export ANTHROPIC_API_KEY.*goal demo/s, { env: { ANTHROPIC_API_KEY: undefined } }],
  ['an unknown id', ['clear', 'abc123'], /No goal has the id "abc123"/],
];

test.each(CASES)('%s exits 2 with the cause, and starts nothing', async (...[, args, cause, options]) => {
  const result = await stack.run(args, { cwd: workspace.path, ...options });

  expect(result).toEqual({ exitCode: 2, stdout: '', stderr: expect.stringMatching(cause) });
  expect(existsSync(stack.home) ? readdirSync(stack.home) : []).toEqual([]);
  expect(processesIn(stack.root)).toEqual([]);
});
