// The supervisor's process. A command launches it, or the worker when it finds it gone, or the service at boot.
import { readJson } from '../../activities/util/files.js';
import { tryLock } from '../../activities/util/lock.js';
import { lockPath, makeFolders } from './paths.js';
import { type Plan, readPlan, servicePlanPath, writePlan } from './plan.js';
import { supervise } from './supervisor.js';

const home = process.env.GOAL_HOME;
if (!home) throw new Error('The supervisor needs GOAL_HOME. Start it with `goal up`.');

const servicePlan = process.argv.includes('--service') ? readJson<Plan>(servicePlanPath(home)) : undefined;

if ((servicePlan || readPlan(home)) && tryLock(lockPath(home, 'supervisor'))) {
  // Read under the lock, since `down` may have come in between. A stack that a reboot cut short comes back as it was.
  const last = readPlan(home);
  const plan = last && !last.foreground ? last : servicePlan;
  if (plan) {
    makeFolders(home);
    if (plan !== last) writePlan(home, plan);
    await supervise(home, plan);
  }
}
