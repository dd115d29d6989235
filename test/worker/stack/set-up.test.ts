import { statSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { bash, met, turns, useStack } from '../../support/e2e.js';
import { newFolder, PROJECT } from './scratch.js';

const scenario = useStack();

test("`npm start` acts where the user typed it, and keeps npm's additions out of the goal", async () => {
  const { stack, workspace, env } = await scenario({ work: turns([bash('env > seen')]), verdict: met() });
  const start = ['--silent', '--prefix', PROJECT, 'start', '--', '--check', 'test -s seen', '--wait', '--json'];
  const shell = {
    ...stack.env,
    ...env,
    PATH: `/the/users/own:${stack.env.PATH.replace(/[^:]*node_modules\/\.bin:/g, '')}`,
  };
  const { stdout } = await execa('npm', [...start, '-C', relative(stack.userHome, workspace.path)], {
    cwd: stack.userHome,
    env: { ...shell, NPM_CONFIG_UPDATE_NOTIFIER: 'false' },
    extendEnv: false,
  });

  const events = stdout.split('\n').map((line) => JSON.parse(line));
  expect(JSON.stringify(events.at(-1))).toContain('"met"');
  expect(workspace.read('seen')).toContain('/the/users/own');
  expect(workspace.read('seen')).not.toMatch(
    /node_modules\/\.bin|^(npm_lifecycle_\w+|npm_config_\w*prefix|INIT_CWD)=/m,
  );
});

test('the package holds no tests or sources, and all that the demo needs', async () => {
  const folder = newFolder();
  const pack = ['pack', '--ignore-scripts', '--json', '--no-update-notifier', '--pack-destination', folder];
  const [{ filename, files }] = JSON.parse((await execa('npm', pack, { cwd: PROJECT })).stdout);
  expect(files.filter(({ path }) => /^(test|\.ci)\/|\.ts$/.test(path))).toEqual([]);

  await execa('tar', ['-xzf', filename], { cwd: folder });
  symlinkSync(join(PROJECT, 'node_modules'), join(folder, 'node_modules'));
  const goal = join(folder, 'package/dist/cli/main.js');
  expect(statSync(goal).mode & 0o111).toBe(0o111);
  const demo = await execa(goal, ['demo'], { env: { PATH: process.env.PATH, HOME: folder }, extendEnv: false });
  expect(demo.exitCode).toBe(0);
}, 120_000);
