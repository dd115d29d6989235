import { join } from 'node:path';
import type { Launcher } from './launcher.js';
import type { Layout } from './layout.js';
import type { Masks } from './masks.js';
import { openPipes, type Pipes } from './pipes.js';
import { type GuardedLauncher, openSandbox, type Purpose, systemProgram } from './sandbox.js';
import { adoptSubmodules, hasFinishedClone } from './submodules.js';
import type { SandboxPolicy } from './types.js';
import type { Watchdog, WatchedLauncher } from './watchdog.js';

/** A launcher that one command has to itself until it ends. */
export interface Lease {
  launcher: WatchedLauncher;
  pipes: Pipes;
  /** The sandbox had to be started again, at the cost of the processes that ran in it. */
  lostProcesses: boolean;
}

/** A launcher, and a folder of pipes, that nothing else uses. */
interface OwnLease extends Lease {
  isOutdated(this: void): Promise<boolean>;
  release(this: void): Promise<void>;
}

interface Launchers {
  reserve(): Promise<OwnLease>;
  lend<T>(purpose: Purpose, use: (lease: Lease) => Promise<T>): Promise<T>;
  hasBackground(): Promise<boolean>;
  backgroundSince(): Promise<number | undefined>;
  stopBackground(): Promise<void>;
  rest(): Promise<void>;
  close(): Promise<void>;
}

/** Commands of one purpose share a folder of pipes that no other purpose can see. The model's also share a launcher. */
interface Lane {
  pipes: Pipes;
  held?: GuardedLauncher;
  /** The held launcher was ended with processes in it, and no command has been told yet. */
  lostProcesses?: boolean;
  /** Settles when the command that is using the held launcher has ended. */
  queue: Promise<unknown>;
  users: number;
}

/**
 * The model's launcher is held, so that commands start fast and servers live on. Each check gets a new one in a sandbox
 * of its own, which nothing that ran before can have altered and no process of the model's can see.
 */
export function openLaunchers(policy: SandboxPolicy, layout: Layout, masks: Masks, watchdog: Watchdog): Launchers {
  const sandbox = openSandbox(policy, layout, masks, watchdog);
  const lanes = new Map<string, Lane>();
  const live = new Set<Launcher>();
  const reserved = new Set<Launcher>();
  const lent = new Set<Promise<unknown>>();
  let isClosed = false;
  let adopting: Promise<void> | undefined;

  const laneFor = (name: string): Lane => {
    const lane = lanes.get(name) ?? {
      pipes: openPipes(join(policy.folder, 'pipes'), systemProgram('mkfifo', policy)),
      queue: Promise.resolve(),
      users: 0,
    };
    lanes.set(name, lane);
    return lane;
  };
  const retire = async (launcher: Launcher): Promise<void> => {
    await launcher.close();
    live.delete(launcher);
    reserved.delete(launcher);
  };
  const launch = async ({ pipes }: Pick<Lane, 'pipes'>, purpose: Purpose): Promise<GuardedLauncher> => {
    // A failure to make pipes comes up again when the command connects.
    const [launcher] = await Promise.all([sandbox.launch(pipes.folder, purpose), pipes.stock().catch(() => {})]);
    live.add(launcher);
    if (isClosed) await retire(launcher);
    return launcher;
  };
  const inTurn = <T>(lane: Lane, task: () => Promise<T>): Promise<T> => {
    const done = lane.queue.then(task);
    lane.queue = done.catch(() => {});
    return done;
  };

  const letGo = async (lane: Lane): Promise<void> => {
    const launcher = lane.held;
    if (!launcher) return;
    lane.lostProcesses ||= launcher.isAlive() && (await launcher.isBusy());
    await retire(launcher);
    lane.held = undefined;
  };
  const hold = async (lane: Lane, purpose: Purpose): Promise<Lease> => {
    if (!(lane.held?.isAlive() && (await lane.held.keepGuarded()))) await letGo(lane);
    lane.held ??= await launch(lane, purpose);
    const { held, pipes, lostProcesses = false } = lane;
    lane.lostProcesses = false;
    return { launcher: held, pipes, lostProcesses };
  };
  /** Call when no command runs. It ends the sandboxes, which need new mounts for the submodule anyway. */
  const adopt = async (): Promise<void> => {
    const inside = lanes.get('model false');
    if (inside) await inTurn(inside, () => letGo(inside));
    await Promise.all([...reserved].map(retire));
    await adoptSubmodules(policy, layout);
  };

  const lend: Launchers['lend'] = async (purpose, use) => {
    const { by, outside } = purpose;
    if (isClosed) throw new Error('The shell is closed');
    const lane = laneFor(`${by} ${outside}`);
    const isHeld = lane.users++ === 0 && by === 'model';
    try {
      await adopting;
      if (!outside) await masks.refresh();
      if (isHeld) return await inTurn(lane, async () => use(await hold(lane, purpose)));
      const launcher = await launch(lane, purpose);
      return await use({ launcher, pipes: lane.pipes, lostProcesses: false }).finally(() => retire(launcher));
    } finally {
      lane.users--;
      if ([...lanes.values()].every(({ users }) => users === 0) && hasFinishedClone(layout)) {
        await (adopting = adopt().finally(() => (adopting = undefined)));
      }
    }
  };

  const reserve: Launchers['reserve'] = async () => {
    if (isClosed) throw new Error('The shell is closed');
    await adopting;
    await masks.refresh();
    const pipes = openPipes(join(policy.folder, 'pipes'), systemProgram('mkfifo', policy));
    // Like a check, it must not find programs or settings that the model has installed.
    const launcher = await launch({ pipes }, { by: 'check', outside: false }).catch((error: unknown) => {
      pipes.close();
      throw error;
    });
    reserved.add(launcher);
    return {
      launcher,
      pipes,
      lostProcesses: false,
      isOutdated: () => masks.refresh().then(async () => !(launcher.isAlive() && (await launcher.keepGuarded()))),
      release: () => retire(launcher).finally(() => pipes.close()),
    };
  };

  return {
    reserve() {
      const done = reserve().finally(() => lent.delete(done));
      lent.add(done);
      return done;
    },
    lend(purpose, use) {
      const done = lend(purpose, use).finally(() => lent.delete(done));
      lent.add(done);
      return done;
    },
    async hasBackground() {
      const isBusy = (lane: Lane): Promise<boolean> =>
        inTurn(lane, async () => (lane.held?.isAlive() ? lane.held.isBusy() : false));
      return (await Promise.all([...lanes.values()].map(isBusy))).includes(true);
    },
    async backgroundSince() {
      const since = (lane: Lane): Promise<number | undefined> =>
        inTurn(lane, async () => (lane.held?.isAlive() ? lane.held.busySince() : undefined));
      const times = (await Promise.all([...lanes.values()].map(since))).filter((time) => time !== undefined);
      return times.length > 0 ? Math.min(...times) : undefined;
    },
    async stopBackground() {
      const stop = async (lane: Lane): Promise<void> => {
        if (lane.held) await retire(lane.held);
        lane.held = undefined;
      };
      await Promise.all([...lanes.values()].map((lane) => inTurn(lane, () => stop(lane))));
    },
    async rest() {
      const restLane = async (lane: Lane): Promise<void> => {
        if (!lane.held || (await lane.held.isBusy())) return;
        await retire(lane.held);
        lane.held = undefined;
      };
      const unused = [...lanes.values()].filter((lane) => lane.users === 0);
      await Promise.all(unused.map((lane) => inTurn(lane, () => restLane(lane))));
      if (live.size === 0 && lent.size === 0) await sandbox.release();
    },
    async close() {
      isClosed = true;
      await Promise.all([...live].map(retire));
      await Promise.allSettled(lent);
      await sandbox.release();
      for (const { pipes } of lanes.values()) pipes.close();
      await adoptSubmodules(policy, layout);
    },
  };
}
