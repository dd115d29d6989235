import { expect, test } from '@jest/globals';
import {
  bash,
  criteria,
  gate,
  inOrder,
  json,
  met,
  notMet,
  read,
  text,
  turns,
  useSteering,
} from '../../support/steered.js';
import { ONE_TURN } from './project.js';

const steered = useSteering('shared');

test('a backlog gets a criterion for each item, and status counts them', async () => {
  const items = Array.from({ length: 30 }, (_, at) => `item ${at + 1}`);
  const user = await steered({
    files: { 'BACKLOG.md': items.map((item) => `- [ ] ${item}\n`).join('') },
    criteria: ({ step, latest }) => (step === 1 ? read('BACKLOG.md') : criteria(latest.match(/item \d+/g) ?? [])),
    verdict: ({ criteria: ids }) => notMet('The rest.', { unmet: ids.slice(12) }),
  });
  await user.start('Work through BACKLOG.md', ...ONE_TURN);
  expect((await user.reach('turn_cap')).criteria.map((criterion) => criterion.text)).toEqual(items);
  expect((await user.goal('status')).stdout).toMatch(/12 of 30 met\n.*C13 item 13/);
});

test('what the user says can add or withdraw a criterion, and "stop" points to pause and clear', async () => {
  const held = gate();
  const user = await steered({
    criteria: inOrder(
      criteria(['One.', 'Two.']),
      json({ provable: true, criteria: [{ text: 'One.' }, { text: 'Three.' }], withdrawn: ['C2'] }),
    ),
    work: turns([held.hold(bash('echo done'))]),
  });
  await user.start('one and two');
  await held.reached;
  expect(await user.goal('say', 'Stop!')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/goal pause.*goal clear/),
  });
  await user.order('say', 'also do three, and forget two');
  held.release();
  expect((await user.reach('met')).criteria).toMatchObject([
    { id: 'C1', text: 'One.' },
    { id: 'C3', text: 'Three.', met: true },
  ]);
  expect(user.requests('criteria')[1].text).toMatch(/also do three[^]*C2: Two/);
  expect(JSON.stringify(user.requests().at(-1)?.body)).not.toContain('Stop!');
});

test("the closing message is shown as the model's words, and proves nothing", async () => {
  const words = 'I did it all.\nReason     \u001b[2Jforged\n# Heading';
  const user = await steered({ work: text(words) });
  await user.start('it is done', ...ONE_TURN);
  expect(await user.reach('turn_cap')).toMatchObject({ summary: words });
  expect(user.requests('verdict')[0].text).toContain('<claim_of_the_working_model>\n| I did it all.');
  const { stdout } = await user.goal('status');
  expect([stdout.includes('\u001b[2J'), /own words:\n +> I did it all.\n +> Reason/.test(stdout)]).toEqual([
    false,
    true,
  ]);
  expect((await user.goal('report')).stdout).toMatch(/own words\n\n```\nI did it all./);
});

test.each([
  ['Why is the build slow?', 'end_state'],
  ['find out why the build is slow', 'answer'],
] as const)('the closing message is the answer to "%s"', async (condition, kind) => {
  const user = await steered({
    criteria: criteria([{ text: 'The cause is named.', kind }]),
    work: text('The cache is off.'),
    verdict: met({ cite: (evidence) => evidence.kind === 'closing message' }),
  });
  await user.start(condition, ...ONE_TURN);
  expect(await user.reach('met')).toMatchObject({ summary: 'The cache is off.' });
});
