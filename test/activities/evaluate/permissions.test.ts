import { expect, test } from '@jest/globals';
import { testPermissionsIn } from '../../../activities/evaluate/test-changes/permissions.js';

test.each([
  ['all tests pass', false, false],
  ['fix the failing tests', false, false],
  ['CI is green', false, false],
  ['make test passes; do not change the Makefile', false, false],
  ['every module uses the v2 client; no test is removed', false, false],
  ['remove the v1 client and keep the tests passing', false, false],
  ['update the parser so the tests pass', false, false],
  ['remove the legacy module and its tests', true, false],
  ['test/old.test.js is deleted', true, false],
  ['fix the test script in package.json so that npm test passes', false, true],
  ['the Makefile is broken: make test must pass', false, true],
  ['npm test passes; tests that are out of date may be updated', false, true],
  ['port the tests to vitest', false, true],
])('%s', (condition, mayDropTests, mayEditTests) => {
  expect(testPermissionsIn(condition)).toEqual({ mayDropTests, mayEditTests });
});
