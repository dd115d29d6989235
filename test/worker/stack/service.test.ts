import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
// The built module, since a service names the built supervisor.
import { installService, serviceInstalled, uninstallService } from '../../../worker/stack/service.js';
import { readyWorkerBuild } from '../../../worker/stack/worker-claim.js';
import { eventually } from '../../support/eventually.js';
import { processesIn } from '../../support/processes.js';
import { listener, newFolder, newStack, writeScript } from './scratch.js';

/** A scratch user whose service managers only write down what they are asked. */
function newUser({ systemctl = '', linger = 'no' } = {}) {
  const stack = newStack();
  const bin = newFolder();
  const record = `echo "\${0##*/} $*" >> ${bin}/calls`;
  writeScript(join(bin, 'systemctl'), `${record}; ${systemctl}`);
  writeScript(join(bin, 'launchctl'), record);
  writeScript(join(bin, 'loginctl'), `echo Linger=${linger}`);
  const env = { ...stack.env, PATH: `${bin}:${stack.env.PATH}` };
  return { stack, home: stack.home, env, calls: () => readFileSync(join(bin, 'calls'), 'utf8').trim().split('\n') };
}

const fileIn = (lines) => lines[0].replace('Installed ', '');

test('a systemd unit is installed, enabled and removed, for one home alone', async () => {
  const { home, env, calls } = newUser();
  const lines = await installService(home, env, 'linux');
  expect(fileIn(lines)).toMatch(`${env.HOME}/.config/systemd/user/goal-`);
  expect(lines[1]).toContain('loginctl enable-linger');
  expect(serviceInstalled(home, env, 'linux')).toBe(true);
  expect(serviceInstalled(newFolder(), env, 'linux')).toBe(false);

  await uninstallService(home, env, 'linux');
  expect(serviceInstalled(home, env, 'linux')).toBe(false);
  expect(existsSync(join(home, 'stack/service.json'))).toBe(false);
  expect(calls().map((call) => call.replace(/goal-\w+/, 'goal'))).toEqual([
    'systemctl --user daemon-reload',
    'systemctl --user enable --now goal.service',
    'systemctl --user disable goal.service',
  ]);
  expect(await uninstallService(home, env, 'linux')).toEqual([expect.stringContaining('No service')]);
});

test("the unit's command brings the stack up with no shell's help, and takes it down on SIGTERM", async () => {
  const { home, env } = newUser({ linger: 'yes' });
  const lines = await installService(home, env, 'linux');
  expect(lines[1]).toContain('start at boot');
  const command = /^ExecStart=(.*)/m.exec(readFileSync(fileIn(lines), 'utf8'))[1];
  const [program, ...args] = command.match(/"[^"]*"/g).map((word) => JSON.parse(word));

  const service = spawn(program, args, { env: { GOAL_HOME: home }, stdio: 'ignore' });
  await eventually('the worker', () => readyWorkerBuild(home));
  service.kill('SIGTERM');
  expect(await once(service, 'exit')).toEqual([0, null]);
  expect(processesIn(home)).toEqual([]);
});

test.each([
  ['linux', 'a \\"b\\" 100%% <&>"'],
  ['darwin', 'a "b" 100% &#60;&#38;&#62;</string>'],
])("on %s an odd path stays text, and the cluster's key stays in the home", async (platform, escaped) => {
  const { stack, env } = newUser();
  const home = join(stack.root, 'a "b" 100% <&>');
  mkdirSync(home);
  const cluster = { TEMPORAL_ADDRESS: (await listener()).address, TEMPORAL_API_KEY: 'hush' };
  const definition = readFileSync(fileIn(await installService(home, { ...env, ...cluster }, platform)), 'utf8');
  expect(definition).toContain(escaped);
  expect(definition).not.toContain('hush');
  expect(readFileSync(join(home, 'stack/service.json'), 'utf8')).toContain('hush');
  expect(statSync(join(home, 'stack/service.json')).mode & 0o777).toBe(0o600);
});

test('a launchd agent is loaded, and removed', async () => {
  const { home, env, calls } = newUser();
  const file = fileIn(await installService(home, env, 'darwin'));
  expect(calls().at(-1)).toBe(`launchctl bootstrap gui/${process.getuid()} ${file}`);
  await uninstallService(home, env, 'darwin');
  expect(existsSync(file)).toBe(false);
});

test('a service that cannot be enabled is not left half installed', async () => {
  const { home, env } = newUser({ systemctl: 'echo "Failed to connect to bus" >&2; exit 1' });
  await expect(installService(home, env, 'linux')).rejects.toThrow(/Failed to connect to bus.*goal up/s);
  expect(serviceInstalled(home, env, 'linux')).toBe(false);
});
