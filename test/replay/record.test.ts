import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';

const RECORD = fileURLToPath(new URL('record.ts', import.meta.url));

test.each([
  [['format-1'], 'never replaced'],
  [['format-1/histories'], 'Name the new folder'],
  [[], 'Name the new folder'],
])('recording fixtures into %j is refused', async (args, reason) => {
  const result = await execa(process.execPath, ['--import', 'tsx', RECORD, ...args], { reject: false });
  expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(reason) });
});
