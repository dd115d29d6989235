import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { skillMounts } from '../instructions/users-folder.js';
import { secretNames, withoutModelKey } from '../secrets/variables.js';
import { isWithin } from '../../util/files.js';
import { inspect, realPath } from '../../util/inspect.js';
import { type Caches, cachesOf } from './caches.js';
import { gitFolders } from './git-folders.js';
import { requestFolder } from './git-requests.js';
import { hiddenMounts, userHomes } from './hidden.js';
import { followLinks, mountAt, mountFinder, sourceOf } from './mounts.js';
import { privateTmp } from './private-tmp.js';
import { settingsMounts } from './settings.js';
import { setupTools, toolFolders } from './tool-folders.js';
import type { SandboxPolicy, Mount, WorkspaceView } from './types.js';
import { hostPathInView } from './view-paths.js';
import { wrapperFolder } from './wrappers.js';

/** The file system as a goal sees it. The sandbox, the file tools and the guard all use this one description. */
export interface Layout {
  /** The user's paths that commands can write to. The private /tmp and the package caches come on top. */
  writable: string[];
  /** The secret variables that commands do not get. */
  withheld: string[];
  /** Parents before children. */
  mounts: Mount[];
  /** Git files that must not come to exist. */
  forbidden: string[];
  /** The git folder of the workspace's submodules. `mounts` and `forbidden` change as submodules are added to it. */
  modules?: string;
  /** The private /tmp, by the path that commands use. */
  tmp: string;
  spills: string;
  caches: Caches;
  /** Set if commands work in a throwaway view. They can then write to none of the user's paths. */
  view?: WorkspaceView;
  hostPath(this: void, path: string): string;
  isScratch(this: void, path: string): boolean;
}

const SYSTEM_IN_RUN = ['current-system', 'opengl-driver'];
const SERVICES_IN_RUN = ['systemd/resolve', 'nscd', 'postgresql', 'mysqld', 'redis'];

/** Looks at the disk, but changes nothing. */
export function layoutOf(policy: SandboxPolicy, view?: WorkspaceView): Layout {
  const { env, home, folder, workspace, sandbox } = policy;
  const keyless = withoutModelKey(env);
  const withheld = secretNames(env).filter((name) => !(name in keyless && policy.passEnv.includes(name)));
  const git = sandbox ? gitFolders(workspace, folder) : { mounts: [], forbidden: [] };
  const spills = join(folder, 'output');
  const caches = cachesOf(policy);
  // Only Linux can show one folder at the path of another.
  const tmp = process.platform === 'linux' ? '/tmp' : privateTmp(folder);
  const granted = (paths: readonly string[]): string[] => paths.filter((path) => !isWithin(home, path));
  const elsewhere = git.common && !isWithin(workspace, git.common) ? [git.common] : [];
  const usersMounts: Mount[] = view
    ? [
        ...[workspace, ...elsewhere].map((path): Mount => ({ path, access: 'read' })),
        { path: view.path, access: 'write', view },
      ]
    : [
        { path: workspace, access: 'write' },
        ...git.mounts,
        ...granted(policy.write).map((path): Mount => ({ path, access: 'write' })),
      ];
  // A read-only mount does not stop writes to a socket, so a view does not get those.
  const readable = view
    ? [...policy.read, ...policy.write].filter((path) => path !== tmp && !inspect(path)?.isSocket())
    : policy.read;

  const confined = (): Mount[] => {
    const mounts: Mount[] = [
      ...settingsMounts(policy),
      ...hiddenMounts(policy, withheld),
      { path: '/proc', access: 'hidden' },
      { path: '/dev', access: 'hidden' },
      { path: tmp, access: 'write', source: privateTmp(folder), role: 'scratch' },
      ...caches.mounts,
      ...toolFolders(policy).mounts,
      { path: setupTools(policy), access: 'read' },
      { path: wrapperFolder(policy), access: 'read' },
      { path: requestFolder(policy), access: 'write', role: 'scratch' },
      { path: spills, access: 'read' },
      ...usersMounts,
    ];
    for (const path of granted(readable)) if (isMasked(mounts, path)) mounts.push({ path, access: 'read' });
    for (const path of neededPaths(policy)) mounts.push(...putBack(mounts, path));
    mounts.push(...skillMounts(policy, mounts));
    const find = mountFinder(mounts);
    return withPins(mounts.filter((mount) => isOfUse(mount, find)));
  };
  const unconfined = (): Mount[] => [
    { path: '/', access: 'write' },
    { path: '/proc', access: 'hidden' },
    { path: home, access: 'hidden', role: 'state' },
    { path: spills, access: 'read' },
    { path: view?.path ?? workspace, access: 'write', view },
  ];
  const mounts = sandbox ? confined() : unconfined();
  const writable = view ? [view.path] : [workspace, ...elsewhere, ...granted(policy.write)];

  return {
    writable: sandbox ? writable : ['/'],
    withheld,
    mounts,
    forbidden: view ? [] : git.forbidden,
    modules: view ? undefined : git.modules,
    tmp,
    spills,
    caches,
    view,
    hostPath(path) {
      const mount = mountAt(mounts, path);
      if (mount.view) return hostPathInView(path, mount.view);
      return mount.role === 'scratch' ? sourceOf(mounts, path) : path;
    },
    isScratch: (path) => isScratch(mounts, path),
  };
}

/** Paths that must stay visible even if they lie under /tmp or /run: the home folder, programs, name lookup. */
function neededPaths({ env, network }: SandboxPolicy): string[] {
  const programs = (env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  const libraries = programs.filter((folder) => basename(folder) === 'bin').map((folder) => join(folder, '../lib'));
  const certificates = [env.NODE_EXTRA_CA_CERTS, env.SSL_CERT_FILE].filter((path) => path !== undefined);
  return [
    ...userHomes(env).flatMap((folder) => [realPath(folder), folder]),
    ...[...SYSTEM_IN_RUN, ...(network ? SERVICES_IN_RUN : [])].map((name) => join('/run', name)),
    realPath('/etc/resolv.conf'),
    ...programs,
    ...libraries,
    ...certificates,
  ].map((path) => resolve('/', path));
}

function putBack(mounts: readonly Mount[], path: string): Mount[] {
  const mount = mountAt(mounts, path);
  const isInTheWay = mount.role === 'socket' || (mount.role === 'scratch' && mount.path === '/tmp');
  if (!isInTheWay || mount.path === path || !inspect(path)) return [];
  const source = realPath(path);
  return [source === path ? { path, access: 'read' } : { path, access: 'link', source }];
}

function isMasked(mounts: readonly Mount[], path: string): boolean {
  return mountAt(mounts, path).access === 'hidden' || sourceOf(mounts, path) !== path;
}

/** A mount is of no use if a later one replaces it, or if it would only leave a placeholder in a folder that commands write. */
function isOfUse(mount: Mount, find: (path: string) => Mount): boolean {
  if (find(mount.path) !== mount) return false;
  if (mount.access !== 'hidden' && mount.role !== 'settings') return true;
  const around = find(dirname(mount.path));
  if (around.role === 'scratch') return mount.role === 'state' && !!inspect(mount.path);
  if (around.access === 'hidden') return mount.access === 'hidden';
  return around.access !== 'write' || !!inspect(mount.path);
}

/**
 * A command could rename a writable folder that leads to a mount, and leave another or a symlink in its place.
 * A mount point cannot be renamed, so each such folder becomes one.
 */
function withPins(mounts: readonly Mount[]): Mount[] {
  const pins = new Map<string, Mount>();
  const find = mountFinder(mounts);
  for (const { path } of mounts) {
    const around = find(dirname(path));
    // In a view, such a mount would show the real folder, and let commands write to it.
    if (around.access !== 'write' || around.view) continue;
    for (let folder = dirname(path); folder !== around.path; folder = dirname(folder)) {
      pins.set(folder, { path: folder, access: around.role === 'scratch' ? 'hidden' : 'write' });
    }
  }
  return [...mounts, ...pins.values()].sort((a, b) => a.path.length - b.path.length);
}

function isScratch(mounts: readonly Mount[], path: string): boolean {
  try {
    const real = followLinks(mounts, path);
    const holdsUsersFiles = mounts.some(
      (mount) => mount.access === 'write' && mount.role !== 'scratch' && isWithin(real, mount.path),
    );
    return mountAt(mounts, real).role === 'scratch' && !holdsUsersFiles;
  } catch {
    return false;
  }
}
