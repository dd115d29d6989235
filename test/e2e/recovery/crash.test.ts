import { appendFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { pidOf } from '../../../worker/stack/paths.js';
import { PROJECT, stdioServer } from '../../support/mcp.js';
import {
  bash,
  call,
  eventually,
  gate,
  newMarker,
  processesWith,
  processTree,
  STAND_INS,
  text,
  turns,
  useStack,
  wait,
} from '../../support/e2e.js';
import { entriesOf, folderOf, powerOff, send, untilFile } from './parts.js';

const scenario = useStack();

test.each([[[]], [['--no-sandbox']]])('a command dies with its worker, and is not run again %j', async (flags) => {
  const marker = newMarker();
  const { start, until, stack, workspace, model } = await scenario({
    work: turns([bash(`setsid sleep ${marker} & echo once >> ran; sleep ${marker}`), bash('true')]),
  });
  const { id } = await start('it is done', ...flags);
  await eventually('the command', () => workspace.has('ran'));

  await send('SIGKILL', stack, 'worker');

  await eventually('its processes to end', () => processesWith(marker).length === 0);
  expect(await until('met', { id })).toMatchObject({ turns: 1, usage: { work: { requests: 3 } } });
  expect(workspace.read('ran')).toBe('once\n');
  expect(model.requestsOf('work')[1]?.results).toEqual([
    { isError: true, text: expect.stringContaining('its outcome is unknown') },
  ]);
});

test('an MCP server dies with its worker and comes back, and its call is not made again', async () => {
  const marker = newMarker();
  const append = (input: object) => call('mcp__notes__append', input);
  const { start, until, stack, workspace, model } = await scenario({
    files: { '.mcp.json': JSON.stringify({ mcpServers: { notes: stdioServer(marker) } }) },
    work: turns([append({ path: 'first' }), append({ path: 'ran', hang: true }), append({ path: 'later' })]),
  });
  const { id } = await start('it is done', '--mcp', 'notes', '--allow', 'mcp notes append', '--read', PROJECT);
  await eventually('the call', () => workspace.has('ran'));
  const [{ pid: before }] = processesWith(marker);

  await send('SIGKILL', stack, 'worker');

  await eventually('the server to end', () => processesWith(marker).every(({ pid }) => pid !== before));
  await until('met', { id });
  expect(workspace.read('ran')).toBe('line\n');
  expect(
    model
      .requestsOf('work')
      .slice(2)
      .flatMap(({ results }) => results),
  ).toEqual([
    { isError: true, text: expect.stringContaining('its outcome is unknown') },
    { isError: false, text: expect.stringMatching(/restarted.*\nappended/) },
  ]);
});

test('a request that is cut off is charged and sent again, and a torn last line is dropped', async () => {
  const { hold, reached, release } = gate();
  const { start, until, stack, model } = await scenario({ work: turns([bash('true'), hold(text('Done.'))]) });
  const { id } = await start('it is done');
  await reached;

  await send('SIGSTOP', stack, 'worker');
  appendFileSync(folderOf(stack, id).journal, '{"type":"reply","role":"work","content":[{"ty');
  await send('SIGKILL', stack, 'worker');
  await eventually('the second try', () => model.requestsOf('work').length === 3);
  release();

  expect(await until('met', { id })).toMatchObject({ turns: 1, usage: { work: { requests: 3 } } });
  const [, cutOff, again] = model.requestsOf('work');
  expect(again?.body).toEqual(cutOff?.body);
  expect(entriesOf(stack, id, 'failure').map(({ charge }) => charge.costUsd > 0)).toEqual([true]);
});

test('a command does not notice the death of the server or the supervisor', async () => {
  const { start, until, stack, workspace } = await scenario({ work: turns([bash(`touch begun; ${untilFile('go')}`)]) });
  const { id } = await start('it is done');
  await eventually('the command', () => workspace.has('begun'));
  const worker = pidOf(stack.home, 'worker');

  await send('SIGKILL', stack, 'supervisor');
  await send('SIGKILL', stack, 'server');
  workspace.write({ go: '' });

  expect(await until('met', { id })).toMatchObject({ turns: 1, workerPid: worker });
  expect(entriesOf(stack, id, 'result')).toMatchObject([{ ran: { exitCode: 0 } }]);
});

test('the machine is kept awake for a waiting goal, by a process that dies with its worker', async () => {
  const { start, goal, until, stack } = await scenario({ work: turns([wait(600)]) });
  const holders = () =>
    processesWith(STAND_INS).flatMap(({ pid, parent }) => (parent === pidOf(stack.home, 'worker') ? pid : []));
  await start('it is done');
  await until('waiting');
  const first = holders();
  expect(first).toHaveLength(1);

  await send('SIGKILL', stack, 'worker');
  await eventually('the holder to end', () => processTree(first).length === 0);
  await eventually("the next worker's holder", () => holders().length === 1);

  await goal('pause');
  await eventually('it to let go', () => holders().length === 0);
});

test('a wait and the counters outlive a reboot', async () => {
  const { start, status, until, stack, workspace } = await scenario({
    work: turns([wait(600, { until: 'test -e go' }), bash('true')]),
  });
  const { id } = await start('it is done');
  const before = await until('waiting', { id });

  await powerOff(stack);
  expect(await status(id)).toMatchObject({ state: 'waiting', workerPid: null });
  workspace.write({ go: '' });
  await stack.up();

  const after = await until('met', { id });
  expect(after).toMatchObject({ turns: 1, usage: { work: { requests: 3 } } });
  expect(after.elapsedMs).toBeGreaterThan(before.elapsedMs);
});
