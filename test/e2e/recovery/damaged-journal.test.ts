import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { askUser, bash, turns, useStack } from '../../support/e2e.js';
import { folderOf, send } from './parts.js';

const scenario = useStack();

test('a damaged journal blocks only its goal, which goes on once the file is put back', async () => {
  const [garbled, shortened, sound] = await Promise.all([askingGoal(), askingGoal(), askingGoal()]);
  writeFileSync(garbled.journal, garbled.lines.with(2, '\0\0\0').join('\n'));
  writeFileSync(shortened.journal, `${shortened.lines.slice(0, 2).join('\n')}\n`);

  await send('SIGKILL', sound.stack, 'worker');
  await Promise.all([garbled, shortened, sound].map(({ goal }) => goal('say', 'Yes.')));

  await sound.until('met');
  expect((await garbled.until('blocked')).reason).toContain(`Line 3 of the journal ${garbled.journal} is damaged`);
  expect(await shortened.until('blocked')).toMatchObject({
    reason: expect.stringContaining('lacks requests that the goal has paid for'),
    usage: { work: { requests: 1 } },
  });

  writeFileSync(shortened.journal, shortened.lines.join('\n'));
  await shortened.goal('resume');
  expect(await shortened.until('met')).toMatchObject({ usage: { work: { requests: 3 } } });
  expect(await garbled.goal('clear')).toMatchObject({ exitCode: 0 });
  expect(await garbled.status()).toMatchObject({ state: 'cleared', usage: { work: { requests: 1 } } });
});

async function askingGoal() {
  const user = await scenario({ work: turns([askUser('May I?'), bash('true')]) });
  const { id } = await user.finish('it is done');
  const { journal } = folderOf(user.stack, id);
  return Object.assign(user, { journal, lines: readFileSync(journal, 'utf8').split('\n') });
}
