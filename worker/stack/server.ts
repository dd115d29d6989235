import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { closeSync, existsSync, fsyncSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { promisify } from 'node:util';
import { GoalFolder } from '../../activities/store/goal-folder.js';
import type { Environment } from '../../activities/util/environment.js';
import { IdSet } from '../../activities/store/id-set.js';
import { errorMessage } from '../../activities/util/files.js';
import { tryLock } from '../../activities/util/lock.js';
import { emptyFolder, lockPath, logPath, pidOf, stackPath } from './paths.js';
import { appendToLog, withLogOutput } from './log-file.js';
import { arePortsFree, connectionFault, LOOPBACK, localAddress, moveToFreePorts, serverPort } from './ports.js';
import { track, until } from './processes.js';
import { RETENTION, serverArguments, serverEnvironment } from './server-settings.js';

// Temporal would silently share its database with a second server. So the process waits here until the lock has been
// taken in its name, and ends if the supervisor dies first.
const GATE = 'read -r go && umask 077 && exec "$@"';

export async function startServer(home: string, temporal: string, env: Environment): Promise<ChildProcess> {
  await securePorts(home);
  const database = stackPath(home, 'temporal.db');
  if (!existsSync(database)) rescueStrandedGoals(home);
  if (!existsSync(database) || existsSync(unfinishedMark(home))) {
    // A server that is killed while it creates its database leaves one that cannot be opened. No goal is in it yet.
    writeFileSync(unfinishedMark(home), '', { flush: true });
    for (const suffix of ['', '-wal', '-shm', '-journal']) rmSync(database + suffix, { force: true });
  }

  // Temporal reads the name as a URL, so the home's path, which may hold `#`, `?` or `%`, must not be part of it.
  const name = relative(emptyFolder(home), database);
  const server = withLogOutput(logPath(home, 'server'), (log) =>
    spawn('/bin/sh', ['-c', GATE, 'sh', temporal, ...serverArguments(name, serverPort(home))], {
      cwd: emptyFolder(home),
      env: serverEnvironment(env),
      stdio: ['pipe', log, log],
      detached: true,
    }),
  );
  server.stdin?.on('error', () => {});
  try {
    if (server.pid && tryLock(lockPath(home, 'server'), server.pid)) server.stdin?.write('go\n');
  } finally {
    server.stdin?.end();
  }
  return server;
}

/** Whether goals can be put on the server. */
export async function isServerReady(home: string): Promise<boolean> {
  return !existsSync(unfinishedMark(home)) && isListening(home);
}

/** Gives a new database its retention, which no flag can set. By default, ended goals would be gone in a day. */
export async function finishDatabase(home: string, temporal: string, env: Environment): Promise<void> {
  if (!existsSync(unfinishedMark(home)) || !(await isListening(home))) return;
  const update = ['operator', 'namespace', 'update', '--namespace', 'default', '--retention', RETENTION];
  const server = ['--address', localAddress(home), '--env-file', '/dev/null'];
  try {
    await promisify(execFile)(temporal, [...update, ...server], { env: serverEnvironment(env), timeout: 20_000 });
  } catch (error) {
    return appendToLog(logPath(home, 'server'), `${errorMessage(error)}\n`);
  }
  rmSync(unfinishedMark(home));
  // If the mark came back after a power cut, a database with goals in it would be deleted.
  const folder = openSync(dirname(unfinishedMark(home)), 'r');
  fsyncSync(folder);
  closeSync(folder);
}

/**
 * Version 0.1.0 kept the database of such a home at another path, which other homes may share. A goal that names no
 * run is started afresh from its folder, where one whose run is unknown to the server would be cleared.
 */
function rescueStrandedGoals(home: string): void {
  if (!/[#?%]/.test(home)) return;
  const inbox = new IdSet(home, 'inbox');
  for (const id of new IdSet(home, 'active').ids()) {
    new GoalFolder(home, id).revokeRun();
    inbox.add(id);
  }
}

async function isListening(home: string): Promise<boolean> {
  return pidOf(home, 'server') !== undefined && !(await connectionFault(LOOPBACK, serverPort(home)));
}

async function securePorts(home: string): Promise<void> {
  // A killed server lets go of its ports a moment after it counts as dead.
  if (await until(() => arePortsFree(serverPort(home)), 2000)) return;
  await moveToFreePorts(home);
  const worker = pidOf(home, 'worker');
  if (worker) await track('worker', worker).stop();
}

function unfinishedMark(home: string): string {
  return stackPath(home, 'temporal.db.unfinished');
}
