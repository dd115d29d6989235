import { expect, test } from '@jest/globals';
import { isOlder } from '../../../worker/stack/build.js';

test.each([
  ['0.9.0', 2, '0.10.0', 1, true],
  ['0.10.0', 1, '0.9.0', 2, false],
  ['1.0.0', 1, '1.0.0', 2, true],
  ['1.0.0', 2, '1.0.0', 2, false],
])('%s built at %d is older than %s built at %d: %s', (version, builtAt, otherVersion, otherBuiltAt, older) => {
  expect(isOlder({ version, builtAt }, { version: otherVersion, builtAt: otherBuiltAt })).toBe(older);
});
