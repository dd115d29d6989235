// Run by full-disk.test.ts, in a mount namespace. It fills the disk of a whole home, Temporal's database included.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { bash, turns, wait } from '../../support/model/index.js';
import { eventually } from '../../support/eventually.js';
import { Scenario } from '../../support/scenario.js';
import { Stack } from '../../support/stack.js';
import { untilFile } from './parts.js';

const stack = new Stack();
const filler = join(stack.home, 'filler');
mkdirSync(stack.home);
execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=32m,mode=700', 'small', stack.home]);

const busy = await Scenario.create(stack, {
  work: turns([bash(`echo once >> ran; ${untilFile('go')}; seq 3000`), bash('true')]),
});
const idle = await Scenario.create(stack, { work: turns([wait(600), bash('true')]) });
try {
  await Promise.all([busy.start('it is done'), idle.start('it is done')]);
  await Promise.all([eventually('the command', () => busy.workspace.has('ran')), idle.until('waiting')]);

  spawnSync('cp', ['/dev/zero', filler]);
  busy.workspace.write({ go: '' });
  const blocked = await busy.until('blocked');
  const earlyResume = await busy.goal('resume');
  const bystander = await idle.status();

  rmSync(filler);
  await Promise.all([busy.goal('resume'), idle.goal('say', 'Go on.')]);
  const endings = await Promise.all([busy.until('met'), idle.until('met')]);
  console.log(JSON.stringify({ blocked, earlyResume, bystander, endings, ran: busy.workspace.read('ran') }));
} finally {
  rmSync(filler, { force: true });
  await Promise.allSettled([busy.dispose(), idle.dispose()]);
  await stack.run(['down']);
  execFileSync('umount', ['--lazy', stack.home]);
  await stack.dispose();
}
