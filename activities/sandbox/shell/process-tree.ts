import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import type { Environment } from '../../util/environment.js';
import { attempt } from '../../util/inspect.js';
import { needsUserNamespace } from './bubblewrap.js';
import type { Origin } from './process-table.js';
import type { Argv } from './types.js';

/** A launcher's process, together with the means to end all that it starts. */
export interface ProcessTree {
  child: ChildProcessWithoutNullStreams;
  /** The end of its stderr, once that has closed. */
  lastWords: Promise<string>;
  namespaces?: Namespaces;
  signal(signal: NodeJS.Signals): void;
  /** Told of each command's process group. */
  track(group: number): void;
  /** Those of the tracked groups that still have a process. */
  liveGroups(): number[];
  origin(): Origin;
  /** Resolves once every process is gone. */
  destroy(): Promise<void>;
}

/** The way into a running sandbox, with the right to mount. */
export interface Namespaces {
  /** The file of its mount namespace. */
  mounts: string;
  /** A descriptor of the user namespace that owns it. Root needs none. */
  owner?: number;
  /** Where this process finds the sandbox's `/`. */
  root: string;
}

/**
 * bwrap's first child waits for a signal from its parent, and would wait for ever if the parent died with the worker.
 * So until the program has started, a watcher kills both if its pipe to the worker closes.
 */
const WATCHED = '{ read -r _ <&5 || kill -KILL 0; } >/dev/null 2>&1 3>&- 4>&- 6>&- & exec "$@" 5>&-';

/**
 * bwrap mounts in one user namespace and then moves to a second, from which the first cannot be named. Reading this
 * empty file holds it in the first until the worker has opened that.
 */
const PAUSE = ['--file', '6', '/dev/.started'];

/** Under bwrap, where the kernel ends every process with the first. */
export async function inNamespace(bwrap: Argv, options: readonly string[], program: Argv): Promise<ProcessTree> {
  // The options hold the environment: on a pipe, `ps` does not show it and it has no effect on bwrap itself.
  const command = [...bwrap, '--args', '3', '--info-fd', '4', ...PAUSE, '--', ...program];
  const { child, extra, exited, lastWords } = start(['/bin/sh', '-c', WATCHED, 'sh', ...command], {}, 4);
  child.stdout.once('readable', () => extra[2]?.end('\n'));
  extra[0]?.end(options.map((option) => `${option}\0`).join(''));
  const info = extra[1] ? await text(extra[1]).catch(() => '') : '';
  const pid = Number(/"child-pid": (\d+)/.exec(info)?.[1] ?? child.pid);
  const owner = needsUserNamespace() ? attempt(() => openSync(`/proc/${pid}/ns/user`, 'r')) : undefined;
  extra[3]?.end();
  if (owner !== undefined) void exited.then(() => closeSync(owner));
  const signal = (name: NodeJS.Signals): void => {
    if (child.exitCode === null && child.signalCode === null) send(pid, name);
  };
  return {
    child,
    lastWords,
    namespaces: info ? { mounts: `/proc/${pid}/ns/mnt`, owner, root: `/proc/${pid}/root` } : undefined,
    signal,
    track: () => {},
    liveGroups: () => [],
    // In a namespace, a process that loses its parent becomes the launcher's child.
    origin: () => ({ parent: pid }),
    destroy: () => {
      signal('SIGKILL');
      return exited;
    },
  };
}

/** Without a namespace: the launcher's watcher is kept told of the process groups that it is to end. */
export function withWatcher(program: Argv, env: Environment, launcherId = ''): ProcessTree {
  const { child, extra, exited, lastWords } = start(program, env, 1);
  const [line] = extra;
  const swept = new Promise((resolve) => line?.resume().once('close', resolve));
  let groups: number[] = [];
  const refresh = (...added: number[]): void => {
    const before = groups.length;
    groups = [...groups, ...added].filter((group) => send(-group, 0));
    if (added.length > 0 || groups.length < before) line?.write(`${groups.map((group) => -group).join(' ')}\n`);
  };
  // The id of a group that has ended could be reused by an unrelated process.
  const timer = setInterval(refresh, 1000).unref();
  return {
    child,
    lastWords,
    signal: (name) => child.kill(name),
    track: refresh,
    liveGroups: () => groups.filter((group) => send(-group, 0)),
    origin: () => ({ groups, launcherId }),
    destroy: async () => {
      clearInterval(timer);
      // Done here as well, in case a command has killed or stopped the watcher.
      const killed = groups.splice(0).filter((group) => send(-group, 'SIGKILL'));
      child.kill('SIGKILL');
      line?.end('\n');
      const giveUp = setTimeout(() => line?.destroy(), 2000);
      await Promise.all([exited, swept, untilGone(killed)]);
      clearTimeout(giveUp);
    },
  };
}

/** The wait is limited, since a dead process stays in its group for as long as nobody reaps it. */
async function untilGone(groups: readonly number[]): Promise<void> {
  for (let tries = 0; tries < 25 && groups.some((group) => send(-group, 0)); tries++) await delay(10);
}

interface Started {
  child: ChildProcessWithoutNullStreams;
  extra: Duplex[];
  exited: Promise<void>;
  lastWords: Promise<string>;
}

function start([program, ...args]: Argv, env: Environment, extraPipes: number): Started {
  const stdio = Array.from({ length: 3 + extraPipes }, () => 'pipe' as const);
  const child = spawn(program, args, { env, stdio, cwd: '/', detached: true });
  const exited = new Promise<void>((resolve) => {
    child.once('exit', () => resolve()).on('error', () => resolve());
  });
  if (child.pid === undefined) throw new Error(`${program} could not be started`);
  // A broken pipe only says that the process has died, which its exit reports.
  for (const stream of child.stdio) stream?.on('error', () => {});
  // Listened to from the start, since Node drops what a child has written if nobody listens when it exits.
  let errors = '';
  child.stderr.setEncoding('utf8').on('data', (chunk: string) => (errors = (errors + chunk).slice(-1000)));
  const lastWords = new Promise<string>((resolve) => child.stderr.once('close', () => resolve(errors.trim())));
  return { child, extra: child.stdio.slice(3) as Duplex[], exited, lastWords };
}

function send(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}
