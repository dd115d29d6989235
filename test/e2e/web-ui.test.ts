import { expect, test } from '@jest/globals';
import { askUser, bash, inOrder, jsonOf, met, notMet, type Status, turns, useStack } from '../support/e2e.js';

const scenario = useStack('shared');

test('Temporal has what its web UI shows: summary, named turns and verdicts, details and filters', async () => {
  const { finish, goal, until, eventually, stack, workspace } = await scenario({
    work: turns([bash('touch a')], [askUser('Which <b>one</b>?'), bash('touch b')]),
    verdict: inOrder(notMet('b is missing'), met({ reason: 'Both exist.' })),
  });
  const { id } = await finish('a and b exist', '--max-cost', '5');
  const { workflow } = await stack.temporal();
  const handle = workflow.getHandle(id);

  expect(await (await handle.describe()).staticSummary()).toBe('a and b exist');
  // The goal's folder can be a step ahead of its workflow.
  await eventually('the workflow', async () => (await handle.query<Status>('status')).state === 'needs_answer');
  expect(await handle.query('status')).toMatchObject({ id, state: 'needs_answer', turns: 1 });
  const { currentDetails } = await handle.query<{ currentDetails: string }>('__temporal_workflow_metadata');
  expect(currentDetails).toContain('**needs_answer** Which \\<b\\>one\\</b\\>?');
  expect(currentDetails).toContain('- Turns: 1 of 25');
  expect(currentDetails).toContain(' of \\$5.00');
  expect(currentDetails).toContain('- C1, not met: ');
  const query = `GoalState = "needs_answer" AND GoalWorkspace = "${workspace.path}"`;
  await eventually('the filter to find it', async () => (await workflow.count(query)).count === 1);

  const { url } = await jsonOf<{ url: string }>(goal('ui', '--json'));
  expect(url.endsWith(`/namespaces/default/workflows/${id}`)).toBe(true);
  expect((await fetch(url)).status).toBe(200);

  await goal('say', 'the second');
  await until('met');
  await handle.result();
  const summaries = ((await handle.fetchHistory()).events ?? []).flatMap(({ userMetadata }) =>
    userMetadata?.summary?.data ? [JSON.parse(Buffer.from(userMetadata.summary.data).toString())] : [],
  );
  expect(summaries).toEqual(
    expect.arrayContaining([
      'Criteria and baseline',
      'Turn 1',
      'Evaluate turn 1',
      'Turn 2, after "not met": b is missing',
      'Ended as met: Both exist.',
    ]),
  );
});
