import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { askUser, bash, inOrder, met, text, useSteering, wait } from '../../support/steered.js';

const scenario = useSteering('shared');

/** Holds 40 MB, since nothing reads what it has to write. */
const HOG = 'dd if=/dev/zero bs=40M count=1 2>/dev/null | sleep';
const FILL = 'for _ in $(seq 200); do head -c 1M /dev/zero >> /tmp/big; sleep 0.05; done';

test('runaways are killed and told of, /tmp is freed at the end, and a resumed goal can have more', async () => {
  const user = await scenario({
    work: inOrder(
      bash(`${HOG} 50`),
      bash(`{ until [ -e /tmp/go ]; do sleep 0.05; done; ${HOG} 50; } &`),
      wait(50, { until: 'touch /tmp/go; false' }),
      bash(FILL),
      bash('rm /tmp/big && touch /tmp/note cleaned'),
      askUser('May I have more memory?'),
      bash('test ! -e /tmp/note'),
      text('Done.'),
    ),
    audit: inOrder(bash(FILL), met()),
  });
  const check = `if [ -e cleaned ]; then ${HOG} 0.7; else ${HOG} 50; fi`;
  const id = await user.start('--check', check, '--max-memory', '30M', '--max-tmp', '2 MiB');
  const { checks } = await user.reach('needs_answer');
  expect(checks[0].baseline).toMatchObject({ exitCode: 137, passedLimit: 'memory' });

  expect(user.requests()[0].latest).toMatch(/was killed \(over --max-memory\)[^]*over the limit of 30 MB/);
  expect(user.results()).toEqual([
    expect.stringMatching(/Killed.*memory.*over the limit of 30 MB.*\n\[exit code 137\]/),
    '[exit code 0]',
    expect.stringMatching(/The wait was given up[^]*background processes[^]*--max-memory/),
    expect.stringMatching(/Killed.*\/tmp reached .* over the limit of 2 MB/),
    '[exit code 0]',
  ]);

  await user.order('clear');
  const shell = join(user.stack.folderOf(id), 'shell');
  await user.eventually('/tmp to be freed', () => !readdirSync(shell).some((name) => name.includes('tmp')));

  await user.order('resume', '--max-memory', '200MB');
  await user.reach('met');
  expect(user.results().at(-1)).toBe('[exit code 0]');
  const toldOfTmp = user.requests().filter(({ latest }) => latest.includes('/tmp was emptied'));
  expect(toldOfTmp).toEqual([user.requests()[6]]);
  expect(user.requests('audit')[1].latest).toMatch(/Killed.*over the limit of 2 MB/);
});
