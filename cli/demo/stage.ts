import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';
import type { Environment } from '../../activities/util/environment.js';
import { findProgram } from '../../activities/util/programs.js';
import { UserError } from '../../activities/util/user-error.js';
import { SAMPLE_FILES } from './sample.js';

export interface Stage {
  workspace: string;
  home: string;
  env: Environment;
}

// Only these are inherited, so that none of the user's keys, servers or settings can reach the demo.
const INHERITED = /^(TERM|COLORTERM|COLUMNS|NO_COLOR|FORCE_COLOR|LANG|LC_\w+|TZ|TMPDIR)$/;

/** Fills an empty folder with the sample project as a repository, and a scratch user to work on it. */
export async function setStage(root: string, userEnv: Environment): Promise<Stage> {
  const [workspace, home, userHome] = [join(root, 'slugify'), join(root, 'state'), join(root, 'user')];
  for (const folder of [workspace, home, userHome]) mkdirSync(folder, { mode: 0o700 });
  for (const [name, content] of Object.entries(SAMPLE_FILES)) writeFileSync(join(workspace, name), content);

  const env = {
    ...Object.fromEntries(Object.entries(userEnv).filter(([name]) => INHERITED.test(name))),
    PATH: [dirname(process.execPath), userEnv.PATH].join(delimiter),
    HOME: userHome,
    GOAL_HOME: home,
  };
  if (!findProgram('git', env.PATH)) throw new UserError('The demo needs git. Install it, or put it on your PATH.');
  const git = execa({ cwd: workspace, env, extendEnv: false });
  await git('git', ['init']);
  await git('git', ['add', '--all']);
  await git('git', ['-c', 'user.name=Demo', '-c', 'user.email=demo@example.invalid', 'commit', '--message', 'Start']);
  return { workspace, home, env };
}
