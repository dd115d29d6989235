import { expect, test } from '@jest/globals';
import { bash, standIn, turns, useSteering } from '../../support/steered.js';

const scenario = useSteering('shared');

test("an unknown program may delete what the goal made, and waits for approval to delete the user's", async () => {
  const lines = ['acme volume create trial', 'acme volume delete trial', 'acme volume delete orders'];
  const user = await scenario({
    env: { ACME_TOKEN: 'stand-in-token-4711' },
    work: turns(lines.map((line) => bash(line))),
  });
  standIn(user, 'acme', 'echo "$*${ACME_TOKEN:+, signed in}" >> acme.txt');
  await user.start('the old volumes are gone');
  expect((await user.approval(1)).pending).toMatchObject({
    command: lines[2],
    operation: 'Run a destructive command (acme volume delete)',
    outsideSandbox: true,
  });
  const before = 'volume create trial\nvolume delete trial\n';
  expect(user.workspace.read('acme.txt')).toBe(before);

  await user.order('approve');
  await user.reach('met');
  expect(user.workspace.read('acme.txt')).toBe(`${before}volume delete orders, signed in\n`);
});
