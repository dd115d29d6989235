import { relative } from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { bash, met, turns, useStack } from '../../support/e2e.js';
import { PROJECT } from './scratch.js';

const scenario = useStack('shared');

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
