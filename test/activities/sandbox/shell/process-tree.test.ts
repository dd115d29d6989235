import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { afterAll, expect, test } from '@jest/globals';
import { isolationArguments } from '../../../../activities/sandbox/shell/bubblewrap.js';
import { findProgram } from '../../../../activities/util/programs.js';
import { eventually } from '../../../support/eventually.js';
import { newMarker, processesWith, signal } from '../../../support/processes.js';

const PROCESS_TREE = new URL('../../../../activities/sandbox/shell/process-tree.ts', import.meta.url);

const marker = newMarker();
afterAll(() => processesWith(marker).forEach(({ pid }) => signal(pid, 'SIGKILL')));

test('a sandbox that is still being made dies with its worker', async () => {
  const call = [[findProgram('bwrap', process.env.PATH)], isolationArguments(), ['/bin/sh', '-c', 'read -r _', marker]];
  const worker = `
    const { inNamespace } = await import('${PROCESS_TREE.href}');
    void inNamespace(...${JSON.stringify(call)});
    process.kill(process.pid, 'SIGKILL');`;
  const exits = Array.from({ length: 3 }, () =>
    once(spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', worker]), 'exit'),
  );

  for (const exit of await Promise.all(exits)) expect(exit).toEqual([null, 'SIGKILL']);
  await eventually('no process to be left', () => processesWith(marker).length === 0, 5000);
});
