import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { accessSync, constants, watch } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isWithin } from '../../util/files.js';
import { attempt, inspect } from '../../util/inspect.js';
import { mountAt } from './mounts.js';
import { completeGitFolder } from './prepare.js';
import type { Namespaces } from './process-tree.js';
import type { Mount } from './types.js';

const MAX_TRIES = 5;
const MOUNT_TIMEOUT_MS = 5000;

/**
 * Linux drops a mount when its file is replaced from outside, and a path that did not exist never had one.
 * Such paths are covered again in the running sandbox, so that its servers can live on.
 */
export interface Covers {
  /** False if something stays uncovered. The sandbox must then be restarted. */
  restore(): Promise<boolean>;
  close(): void;
}

/** Call before the sandbox starts, so that no change in between is missed. */
export function noteCovers(
  guarded: readonly Mount[],
  all: readonly Mount[],
  program: (name: string) => string,
): (namespaces: Namespaces | undefined) => Covers {
  const known = new Map(guarded.map((mount) => [mount, identity(mount)]));

  return (namespaces) => {
    const cover = async (mount: Mount): Promise<void> => {
      if (mount.access === 'hidden' && mountAt(all, dirname(mount.path)).access === 'hidden') return;
      if (!namespaces) throw new Error('The sandbox cannot be entered');
      const stats = inspect(join(namespaces.root, mount.path));
      if (!stats && mount.access === 'hidden') return;
      const holdsOthers = all.some((other) => other !== mount && isWithin(mount.path, other.path));
      const isPlain = mount.access === 'hidden' || (mount.access === 'read' && mount.role === 'git');
      if (!stats || stats.isSymbolicLink() || holdsOthers || !isPlain)
        throw new Error('The path can be covered only by restarting the sandbox');

      const source = mount.access === 'hidden' ? '/dev/null' : (mount.source ?? mount.path);
      const what = mount.access === 'hidden' && stats.isDirectory() ? ['-t', 'tmpfs', 'tmpfs'] : ['--bind', source];
      const command = [program('mount'), '-cin', '-o', 'ro,nosuid,nodev', ...what, mount.path];
      await runIn(namespaces, program('nsenter'), command);
    };
    // Git deletes and makes its `worktrees` folder as it needs it, and the new one can have the old one's inode number.
    const isBare = ({ path, role, access }: Mount): boolean =>
      !!namespaces && role === 'git' && access === 'read' && isWritable(join(namespaces.root, path));
    const coverChanged = async (): Promise<boolean> => {
      for (const [mount, before] of known) {
        if (mount.role === 'git' && !inspect(mount.path)) continue;
        const now = identity(mount);
        if (now !== before || isBare(mount)) await cover(mount);
        known.set(mount, now);
      }
      return true;
    };

    let last = Promise.resolve(true);
    const coverSoon = (): Promise<boolean> => (last = last.then(coverChanged).catch(() => false));
    // Git's files are locked again at once, and not only before the next command.
    const locked = new Set(guarded.filter(({ role }) => role === 'git').map(({ path }) => path));
    const watchers = [...locked]
      .filter((path) => basename(path) === 'config')
      .map((path) =>
        attempt(() =>
          watch(dirname(path), { persistent: false }, (_, name) => {
            if (locked.has(join(dirname(path), name ?? ''))) void coverSoon();
          }).on('error', () => {}),
        ),
      );
    return {
      async restore() {
        // A mount fails if the file is replaced again at that moment.
        for (let tries = 0; tries < MAX_TRIES; tries++) {
          // Missing git files are recreated only here. In a watcher, that would hinder someone deleting the repository.
          for (const mount of known.keys()) if (mount.role === 'git') completeGitFolder(mount);
          if (await coverSoon()) return true;
        }
        return false;
      },
      close() {
        known.clear();
        for (const watcher of watchers) watcher?.close();
      },
    };
  };
}

async function runIn({ mounts, owner }: Namespaces, nsenter: string, command: readonly string[]): Promise<void> {
  const asOwner = owner === undefined ? [] : ['--user=/proc/self/fd/3', '--preserve-credentials'];
  const child = spawn(nsenter, [...asOwner, `--mount=${mounts}`, ...command], {
    env: {},
    cwd: '/',
    stdio: ['ignore', 'ignore', 'ignore', owner ?? 'ignore'],
    timeout: MOUNT_TIMEOUT_MS,
  });
  await once(child, 'exit');
  if (child.exitCode !== 0) throw new Error('The mount was refused');
}

function isWritable(path: string): boolean {
  return attempt(() => (accessSync(path, constants.W_OK), true)) ?? false;
}

function identity({ path }: Mount): string {
  const stats = inspect(path);
  // Inode numbers are reused at once. Where the file system keeps no birth time, Node gives the change time.
  return stats ? `${stats.ino}@${stats.isDirectory() || stats.birthtimeMs}` : '';
}
