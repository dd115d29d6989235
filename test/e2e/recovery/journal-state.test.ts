import { expect, test } from '@jest/globals';
import { JournalState } from '../../../activities/journal/state.js';
import { publicActionsAfter } from '../../../activities/store/local-status.js';
import { afterActions } from '../../../workflows/state/after-action.js';
import { statusOf } from '../../../workflows/state/status.js';
import {
  askUser,
  bash,
  eventually,
  httpError,
  inOrder,
  notMet,
  text,
  turns,
  useStack,
  wait,
} from '../../support/e2e.js';
import { folderOf } from './parts.js';

const scenario = useStack('shared');

test('wherever a goal stands still, its journal adds up to what its workflow answers', async () => {
  const { start, goal, until, stack } = await scenario({
    files: { 'notes/plan.txt': 'A plan.\n' },
    work: inOrder(httpError(401), turns([text('Done.')], [bash('rm -rf notes'), askUser('Which name?'), wait(600)])),
    verdict: notMet('The rest'),
  });
  const { id } = await start('it is done');
  const folder = folderOf(stack, id);
  const workflow = (await stack.temporal()).workflow.getHandle(id);

  for (const [state, ...next] of [
    ['blocked', 'resume'],
    ['needs_approval', 'approve'],
    ['needs_answer', 'say', 'Any.'],
    ['waiting', 'pause'],
    ['paused', 'clear'],
  ]) {
    await until(state);
    const answer = await eventually('the workflow', async () => {
      const status = await workflow.query('status');
      return status.state === state && status;
    });
    const { goal: journaled } = await JournalState.of(folder.journal, id);
    const latest = afterActions(journaled, publicActionsAfter(folder, journaled.actionsRead));
    expect(statusOf(latest, answer.asOf)).toEqual(answer);
    await goal(...next);
  }
});
