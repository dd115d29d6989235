import { expect, test } from '@jest/globals';
import { deliver } from '../../../activities/store/inbox.js';
import { askUser, eventually, useStack } from '../../support/e2e.js';
import { folderOf } from './parts.js';

const scenario = useStack('shared');

test('no signal is lost as the workflow continues as new', async () => {
  const { start, status, stack, model } = await scenario({ work: askUser('And now?') });
  const { id } = await start('it is done');
  const folder = folderOf(stack, id);
  const workflow = (await stack.temporal()).workflow.getHandle(id);
  const runId = async () => (await workflow.describe()).runId;
  const asked = (times: number) => () => model.requestsOf('work').length === times && folder.readPublished()?.pending;
  await eventually('the first question', asked(1));
  const first = await runId();

  // Only the signal that announces an answer wakes the goal. The others fill the history, and race with it.
  let answers = 0;
  for (let isLast = false; !isLast; ) {
    isLast = (await runId()) !== first;
    const noise = Promise.all(Array.from({ length: 60 }, () => workflow.signal('stray')));
    deliver(folder, { kind: 'say', text: `Answer ${++answers}.` });
    await Promise.all([noise, eventually('the next question', asked(answers + 1))]);
  }

  const heard = model.requestsOf('work').map(({ latest }) => /Answer (\d+)/.exec(latest)?.[1]);
  expect(heard.slice(1)).toEqual(Array.from({ length: answers }, (_, index) => String(index + 1)));
  expect(await status()).toMatchObject({ turns: 0, usage: { work: { requests: answers + 1 } } });
  await workflow.signal('clear');
  expect(await workflow.result()).toMatchObject({ state: 'cleared' });
});
