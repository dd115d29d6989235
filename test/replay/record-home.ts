import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  askUser,
  bash,
  inOrder,
  ModelServer,
  met,
  notMet,
  type Responder,
  turns,
  wait,
} from '../support/model/index.js';
import { powerOff } from '../e2e/recovery/parts.js';
import { eventually } from '../support/eventually.js';
import type { Fixture, GoalName } from './fixtures.js';
import { PortableHome } from './portable-home.js';

/** Each goal has had one turn that fell short, and stops at this step of its second. Commands sign the file `ran`. */
const GOALS: Record<GoalName, { step: Responder; state: string }> = {
  met: { step: bash('echo after >> ran; echo More. >> README.md'), state: 'met' },
  waiting: { step: wait(7 * 24 * 3600, { until: 'test -e go' }), state: 'waiting' },
  approval: { step: bash('rm -rf notes && echo approved >> ran'), state: 'needs_approval' },
  answer: { step: askUser('Which name?'), state: 'needs_answer' },
  paused: { step: wait(7 * 24 * 3600, { until: 'test -e go' }), state: 'waiting' },
  'mid-turn': { step: bash('echo cut >> ran; touch begun; sleep 600'), state: 'working' },
};
const NAMES = Object.keys(GOALS) as GoalName[];

/** Stores a whole home as a power cut leaves it, with its workspaces. */
export async function recordHome(fixture: Fixture): Promise<void> {
  const home = new PortableHome();
  const models: ModelServer[] = [];
  try {
    for (const name of NAMES) {
      const work = turns([bash('echo first >> ran')], [bash('echo second >> ran'), GOALS[name].step]);
      const model = await ModelServer.start({ work, verdict: inOrder(notMet('The last line is missing.'), met()) });
      models.push(model);
      home.modelUrls[name] = model.url;
      makeWorkspace(home, name);
      // A time cap would run out as the fixture ages.
      const caps = ['--max-time', 'none', '--max-turns', '7', '--max-cost', '20'];
      await home.goal(name, 'start', 'the file ran is complete', '--check', 'grep -q after ran', ...caps);
      await home.until(name, GOALS[name].state);
    }
    await home.goal('met', 'restore', '--turn', '1');
    await home.goal('paused', 'pause');
    await home.until('paused', 'paused');
    await eventually('the command', () => existsSync(join(home.workspace('mid-turn'), 'begun')));
    await eventually('its cost to show', async () => (await home.status('mid-turn')).usage.work.requests === 4);

    const witness = await Promise.all(NAMES.map(async (name) => [name, await home.status(name)]));
    await powerOff(home.stack);
    shrink(join(home.stack.home, 'stack', 'temporal.db'));
    home.pack(fixture.home);
    writeFileSync(fixture.homeWitness, `${JSON.stringify(Object.fromEntries(witness), null, 2)}\n`);
  } finally {
    await home.dispose();
    await Promise.all(models.map((model) => model.close()));
  }
}

function makeWorkspace(home: PortableHome, name: GoalName): void {
  const { path } = home.stack.workspace({ files: { 'README.md': '# Sample\n', 'notes/plan.txt': 'A plan.\n' } });
  // Git's sample hooks would be most of the archive.
  rmSync(join(path, '.git', 'hooks'), { recursive: true, force: true });
  mkdirSync(dirname(home.workspace(name)), { recursive: true });
  renameSync(path, home.workspace(name));
}

/** Folds the write-ahead log into the database, and drops its free pages. */
function shrink(database: string): void {
  const script = 'import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute("VACUUM"); db.close()';
  execFileSync('python3', ['-c', script, database]);
}
