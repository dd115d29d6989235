import { execFileSync } from 'node:child_process';
import { basename } from 'node:path';
import { bash, met, text, turns } from '../../support/model/index.js';
import { Scenario } from '../../support/scenario.js';
import type { Figure } from '../figures.js';
import type { OwnRow } from './row.js';

/** Changes one file in a hundred. */
const EDIT = bash(`git ls-files '*.js' '*.ts' '*.md' | awk 'NR % 100 == 1' | while read -r f; do echo >>"$f"; done`);

/** Times whole goals, and the commands around them, in a clone of each repository that `--project` names. */
export const project: OwnRow = async ({ contender, projects }) => {
  const figures: Figure[] = [];
  for (const repository of projects) {
    const script = { work: turns([EDIT, bash('git status --short | wc -l'), text('Done.')]), audit: met() };
    const user = await Scenario.create(contender.stack, { ...script, files: {}, git: false });
    execFileSync('git', ['clone', '--quiet', repository, user.workspace.path]);
    const size = execFileSync('sh', ['-c', 'git ls-files | wc -l'], { cwd: repository, encoding: 'utf8' }).trim();
    const time = async (what: string, ...args: string[]) => {
      const startedAt = performance.now();
      const { exitCode, stdout, stderr } = await user.goal(...args);
      if (exitCode !== 0)
        throw new Error(`goal ${args.join(' ')} exited ${exitCode}:\n${stderr}${stdout.slice(-1000)}`);
      const measure = `${basename(repository)}, ${size} files: ${what}`;
      figures.push({ measure, unit: 'ms', value: performance.now() - startedAt });
    };
    const run = (...args: string[]) => time(`\`${args.join(' ')}\``, ...args);
    const start = ['start', 'it is done', '--check', 'true', '--protect', '*.json'];

    await time('a whole goal, with its audit', ...start, '--wait');
    for (const line of ['status', 'diff', 'diff --stat', 'report', 'logs --tail 20', 'verify'])
      await run(...line.split(' '));
    await run('guard', 'git reset --hard && git clean -fd');
    await run('restore', '--turn', '0');
    await run('restore', '--undo');
    await run('restore', '--copies');
    await time('`start --queue`', ...start, '--queue', '--setup', 'none');
    await time('the rest of that goal, with its commit', 'watch');
    await run('list');
    await run('prune', '--yes');
    await run('doctor');
    await user.dispose();
  }
  return figures;
};
