import { join } from 'node:path';
// The package's main entry keeps the network settings in one global, and each goal has its own.
import { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
import { parse } from 'unbash';
import type { Environment } from '../../util/environment.js';
import { isWithin } from '../../util/files.js';
import { inspect, realPath } from '../../util/inspect.js';
import { userHome } from './hidden.js';
import type { Layout } from './layout.js';
import { tmpVariable } from './private-tmp.js';
import type { SandboxPolicy, Mount } from './types.js';

const DEVICES = ['/dev/null', '/dev/stdout', '/dev/stderr', '/dev/tty', '/dev/fd', '/dev/dtracehelper'];
/** Go asks the first about certificates. Rust's HTTP clients ask the others about proxies, and crash without them. */
const NETWORK_SERVICES = ['trustd.agent', 'SystemConfiguration.configd', 'SystemConfiguration.DNSConfiguration'];
const SETTINGS_VARIABLES = {
  npm_config_userconfig: '.npmrc',
  GIT_CONFIG_GLOBAL: '.gitconfig',
  GIT_CONFIG_SYSTEM: '.config/git/config',
  PIP_CONFIG_FILE: '.config/pip/pip.conf',
  UV_CONFIG_FILE: '.config/uv/uv.toml',
  CONDARC: '.condarc',
};

/** The layout as a profile for macOS's `sandbox-exec`. */
export function seatbeltProfile(
  { network }: SandboxPolicy,
  layout: Layout,
  pipes: string,
  masked: readonly Mount[] = [],
): string {
  const mounts = layout.mounts.filter(({ path }) => path !== '/dev');
  const paths = (test: (mount: Mount) => boolean): string[] => mounts.filter(test).map(({ path }) => path);
  const writable = paths(({ access }) => access === 'write');
  const copies = mounts.flatMap(({ role, source }) => (role === 'settings' && source ? source : []));
  const holdsWritable = ({ path }: Mount): boolean => writable.some((inner) => inner !== path && isWithin(path, inner));
  const wrapped = wrapCommandWithSandboxMacOS({
    command: 'true',
    needsNetworkRestriction: !network,
    allowLocalBinding: true,
    allowUnixSockets: writable,
    allowGitConfig: true,
    allowPty: true,
    // File watchers need FSEvents.
    allowMachLookup: ['FSEvents', ...(network ? NETWORK_SERVICES : [])].map((name) => `com.apple.${name}`),
    readConfig: {
      denyOnly: paths(({ access, role }) => access === 'hidden' || role === 'settings'),
      allowWithinDeny: [...paths(({ access, role }) => access !== 'hidden' && role !== 'settings'), ...copies, pipes],
    },
    writeConfig: {
      allowOnly: [...DEVICES, ...writable],
      denyWithinAllow: [
        ...paths((mount) => (mount.role === 'git' && !holdsWritable(mount)) || mount.role === 'credentials'),
        ...layout.forbidden,
      ],
    },
  });

  // The library cannot say these: with the network open it allows every socket. In a profile the last rule wins.
  const sockets = [...writable, ...(network ? ['/private/var/run/mDNSResponder'] : [])];
  const isAllDenied = (mount: Mount): boolean =>
    (mount.access === 'hidden' || mount.role === 'settings') &&
    !!inspect(mount.path) &&
    [pipes, ...paths((inner) => inner !== mount)].every((inner) => !isWithin(mount.path, inner));
  return [
    profileIn(wrapped),
    // Git, yarn and others die on a settings file that they may not read, but do without one that is missing.
    ...paths(isAllDenied).map((path) => `(deny file-read* (subpath ${JSON.stringify(path)}) (with errno ENOENT))`),
    // Git's `worktrees` and `modules` are read-only, but for the workspace's own folders in them.
    ...paths((mount) => mount.role === 'git' && holdsWritable(mount)).map((folder) => {
      const own = writable.filter((inner) => inner !== folder && isWithin(folder, inner));
      const exceptions = own.map((inner) => `(require-not (subpath ${JSON.stringify(inner)}))`);
      return `(deny file-write* (require-all (subpath ${JSON.stringify(folder)}) ${exceptions.join(' ')}))`;
    }),
    `(allow file-write-data (subpath ${JSON.stringify(pipes)}))`,
    '(deny network-outbound (remote unix-socket (path-regex #"^/")))',
    ...sockets.map((path) => `(allow network-outbound (remote unix-socket (subpath ${JSON.stringify(path)})))`),
    // Seatbelt cannot show a copy in a file's place, so commands get none of a file that has withheld lines.
    ...masked.map(({ path }) => `(deny file-read-data file-write* (literal ${JSON.stringify(path)}))`),
  ].join('\n');
}

/** What commands need on top of their usual variables, where mounts do the same on Linux. */
export function seatbeltVariables({ env, folder }: SandboxPolicy, { mounts }: Layout): Environment {
  // A settings file with tokens is hidden, and its tool is pointed at the copy without them.
  const copies = Object.entries(SETTINGS_VARIABLES).flatMap(([name, file]) => {
    const original = realPath(env[name] ?? join(userHome(env), file));
    const copy = mounts.find(({ path, role }) => path === original && role === 'settings')?.source;
    return copy ? [[name, copy]] : [];
  });
  const tmp = tmpVariable(folder);
  return {
    ...Object.fromEntries(copies),
    // On macOS, neither Java nor zsh goes by $TMPDIR.
    JAVA_TOOL_OPTIONS: `${env.JAVA_TOOL_OPTIONS ?? ''} -Djava.io.tmpdir=${tmp}`.trim(),
    TMPPREFIX: `${tmp}/zsh`,
  };
}

function profileIn(wrapped: string): string {
  const command = parse(wrapped).commands[0]?.command;
  const words =
    command?.type === 'Command' ? command.suffix.map((word) => (word.type === 'Word' ? word.value : '')) : [];
  const profile = words.find((word) => word.startsWith('(version 1)'));
  if (!profile) throw new Error('sandbox-runtime gave no Seatbelt profile');
  return profile;
}
