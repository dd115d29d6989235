import { setTimeout as delay } from 'node:timers/promises';
import { eventually } from '../../../support/eventually.js';
import { processesWith } from '../../../support/processes.js';
import { nap, scene } from './scene.js';

const running = (sleep) => processesWith(sleep).filter(({ command }) => command === sleep).length;

test.each([
  ['in the sandbox', '', {}, {}],
  ['in a session of its own', 'setsid', {}, {}],
  ['in a session of its own with no environment', 'setsid env -i', {}, {}],
  ['outside the sandbox', '', {}, { outside: true }],
  ['without a sandbox, in a session of its own', 'setsid', { sandbox: false }, {}],
  ['without a sandbox or an environment', 'env -i', { sandbox: false }, {}],
])('dates and stops a server %s', async (_name, prefix, changes, purpose) => {
  const { shell, say } = scene().open(changes);
  const [first, second, third] = [nap(), nap(), nap()];
  const start = async (sleep, before = '') => {
    await delay(5);
    const from = Date.now();
    await say(`${before} ${prefix} ${sleep} >/dev/null 2>&1 & echo $! > pid`, purpose);
    const to = Date.now();
    await eventually('the server to start', () => running(sleep) === 1);
    return (time) => time >= from && time <= to;
  };
  expect(await shell.backgroundSince()).toBeUndefined();
  await say('true', purpose);
  await say(`${nap()} &`, { by: 'check' });
  expect(await shell.backgroundSince()).toBeUndefined();

  const isFirstStart = await start(first);
  await say('echo edited > file', purpose);
  expect(isFirstStart(await shell.backgroundSince())).toBe(true);

  const isRestart = await start(second, 'kill $(cat pid); while kill -0 $(cat pid); do sleep 0.01; done;');
  expect(isRestart(await shell.backgroundSince())).toBe(true);
  await start(third);
  expect(isRestart(await shell.backgroundSince())).toBe(true);

  await shell.stopBackground();
  expect([first, second, third].map(running)).toEqual([0, 0, 0]);
  expect(await shell.backgroundSince()).toBeUndefined();
  expect(await say('cat file', purpose)).toBe('edited');
});
