// A process of its own that holds a shell for each job, for tests that kill it or that run it as another user.
// It runs each job's commands, prints a result a line, and closes the shells when its stdin ends.
import { text } from 'node:stream/consumers';
import { probeSandbox } from '../../../../activities/sandbox/shell/probe.js';
import { openShell } from '../../../../activities/sandbox/shell/shell.js';

const { jobs, uid } = JSON.parse(process.argv[2]);
if (uid !== undefined) {
  process.setgroups([]);
  process.setgid(uid);
  process.setuid(uid);
}

const shells = await Promise.all(jobs.map(runJob));
await text(process.stdin);
await Promise.all(shells.map((shell) => shell.close()));

async function runJob({ policy, commands }) {
  const obstacle = await probeSandbox(policy.home, policy.env);
  if (obstacle) throw new Error(obstacle.cause);

  const shell = openShell(policy);
  const defaults = { by: 'model', cwd: policy.cwd, outside: false, timeoutMs: 50_000 };
  for (const command of commands) {
    console.log(JSON.stringify(await shell.run({ ...defaults, signal: new AbortController().signal, ...command })));
  }
  return shell;
}
