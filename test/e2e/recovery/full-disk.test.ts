import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';

const SCENE = fileURLToPath(new URL('full-disk-scene.ts', import.meta.url));

test('a full disk blocks the goal that needs it, until there is room and a resume', async () => {
  // In namespaces of its own, any user may mount a small disk.
  const command = ['--map-root-user', '--mount', process.execPath, '--import', 'tsx', SCENE];
  const { stdout } = await promisify(execFile)('unshare', command, { env: process.env });

  expect(JSON.parse(stdout)).toMatchObject({
    blocked: { reason: expect.stringContaining('The disk is full') },
    earlyResume: { exitCode: 2, stderr: expect.stringContaining('is full') },
    bystander: { state: 'waiting' },
    endings: [
      { state: 'met', turns: 1 },
      { state: 'met', turns: 1 },
    ],
    ran: 'once\n',
  });
}, 120_000);
