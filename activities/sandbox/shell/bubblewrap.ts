import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Environment } from '../../util/environment.js';
import { isWithin } from '../../util/files.js';
import { inspect } from '../../util/inspect.js';
import { findProgram } from '../../util/programs.js';
import { mountAt } from './mounts.js';
import type { Mount } from './types.js';

const CAP_SYS_ADMIN = 1n << 21n;
/** What root needs to unpack an archive or to run a server as another user. None of them can undo a mount. */
const ROOT_CAPABILITIES = ['CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'SETUID', 'SETGID', 'KILL', 'NET_BIND_SERVICE'];

export function findBubblewrap(home: string, env: Environment, workspace?: string): string | undefined {
  return findProgram('bwrap', env.PATH, workspace) ?? findProgram('bwrap', join(home, 'tools', 'bubblewrap', 'bin'));
}

/** The program becomes process 1 of its namespace: nothing inside can kill it, and all inside dies with it. */
export function isolationArguments(): string[] {
  const privileges = needsUserNamespace()
    ? ['--unshare-user-try']
    : ROOT_CAPABILITIES.flatMap((name) => ['--cap-add', `CAP_${name}`]);
  const namespaces = ['--unshare-pid', '--as-pid-1', '--unshare-ipc', '--die-with-parent', '--new-session'];
  return [...namespaces, '--cap-drop', 'ALL', ...privileges, '--ro-bind', '/', '/'];
}

export function mountArguments(mounts: readonly Mount[]): string[] {
  const emptied: string[] = [];
  const argumentsOf = ({ path, access, source = path, view }: Mount): string[] => {
    if (view?.kind === 'overlay') return ['--overlay-src', path, '--overlay', view.upper, view.work, path];
    if (view) return ['--bind', view.copy, path];
    // Root needs no capability to write the kernel's settings.
    if (path === '/proc')
      return ['--proc', path, ...(process.getuid?.() ? [] : ['--ro-bind', '/proc/sys', '/proc/sys'])];
    if (path === '/dev' && access === 'hidden') return ['--dev', path];
    if (access === 'link') return ['--symlink', source, path];
    const stats = inspect(source);
    if (!stats || stats.isSymbolicLink()) return [];
    if (access === 'read') return ['--ro-bind-try', source, path];
    if (access === 'write') return [isWithin('/dev', path) ? '--dev-bind' : '--bind', source, path];
    if (mountAt(mounts, dirname(path)).access === 'hidden') return [];
    if (!stats.isDirectory()) return ['--ro-bind', '/dev/null', path];
    emptied.push(path);
    return ['--tmpfs', path];
  };
  // Last, since the mount points inside an emptied folder have to be made first.
  return [...mounts.flatMap(argumentsOf), ...emptied.flatMap((path) => ['--remount-ro', path])];
}

/** False only for root with CAP_SYS_ADMIN, which in a user namespace could not reach other users' files. */
export function needsUserNamespace(): boolean {
  if (process.getuid?.() !== 0 || !existsSync('/proc/self/status')) return true;
  const capabilities = /^CapEff:\s*(\w+)/m.exec(readFileSync('/proc/self/status', 'utf8'))?.[1] ?? '0';
  return (BigInt(`0x${capabilities}`) & CAP_SYS_ADMIN) === 0n;
}
