import { expect, test } from '@jest/globals';
import { decisionOn, isAlwaysApproved } from '../../../activities/tools/approvals/decisions.js';

const shown = { id: 'a1', command: 'rm -rf data', cwd: '/project', operation: 'Delete', outsideSandbox: false };
const always = (approval) => [{ kind: 'approve', approval, always: true }];

test('the first decision stands, and only for what was shown', () => {
  const actions = [{ kind: 'deny', approval: shown }, ...always(shown)];
  expect(decisionOn(actions, { ...shown })?.kind).toBe('deny');
  expect(decisionOn(actions, { ...shown, command: 'git push' })).toBeUndefined();
});

test.each([
  [{ id: 'a2' }, true],
  [{ command: 'rm -rf data ' }, false],
  [{ cwd: '/project/other' }, false],
  [{ operation: 'Publish' }, false],
  [{ outsideSandbox: true }, false],
])('--always, when the next call differs by %j: %s', (difference, isCovered) => {
  expect(isAlwaysApproved(always(shown), { ...shown, ...difference })).toBe(isCovered);
});

test('--always covers a command that names its own folder, wherever the shell stands', () => {
  const approval = { ...shown, command: 'cd /project/app && git push' };
  expect(isAlwaysApproved(always(approval), { ...approval, cwd: '/project/app' })).toBe(true);
});
