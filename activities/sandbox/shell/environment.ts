import { delimiter, join } from 'node:path';
import type { Environment } from '../../util/environment.js';
import { withProxyScheme } from '../../util/network/proxy.js';
import { secretNames, withoutModelAccess } from '../secrets/variables.js';
import { trustedPath } from '../../util/programs.js';
import { cacheVariables } from './caches.js';
import type { Layout } from './layout.js';
import { tmpVariable } from './private-tmp.js';
import { withoutLogin } from './settings.js';
import { installedPrograms, setupTools, type ToolFolders } from './tool-folders.js';
import type { Command, SandboxPolicy } from './types.js';
import { wrapperFolder } from './wrappers.js';

/** Nobody is at a terminal. */
const UNATTENDED = {
  TERM: 'dumb',
  NO_COLOR: '1',
  FORCE_COLOR: undefined,
  CLICOLOR_FORCE: undefined,
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GIT_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  PYTHONUNBUFFERED: '1',
};

const GIT_SETTINGS = {
  // Signing keys are hidden in the sandbox, and git would refuse to commit without them.
  'commit.gpgSign': 'false',
  'tag.gpgSign': 'false',
  // `git gc` would fail on the read-only folders of other worktrees.
  'gc.reflogExpire': 'never',
  'gc.reflogExpireUnreachable': 'never',
  'gc.worktreePruneExpire': 'never',
};

/** Test runners leave watch mode when CI is set. The model's commands do not get it, since it also freezes lock files. */
export function purposeVariables({ env }: SandboxPolicy, by: Command['by']): Environment {
  return by === 'model' ? {} : { CI: env.CI || 'true' };
}

/** The environment of an ordinary command, in a sandbox or not. */
export function insideEnvironment(policy: SandboxPolicy, layout: Layout, tools: ToolFolders): Environment {
  const env: Record<string, string | undefined> = { ...policy.env, ...UNATTENDED };
  for (const name of layout.withheld) env[name] = standIn(name, policy.env);
  if (!policy.sandbox) return env;

  for (const name of Object.keys(env)) {
    const isMoot = /^(DISPLAY|WAYLAND_DISPLAY|TMUX|TMP|TEMP|npm_config_cache)$/i.test(name);
    if (isMoot && !policy.passEnv.includes(name)) delete env[name];
  }
  return {
    ...env,
    ...cacheVariables(policy, layout.caches),
    ...gitVariables(env),
    GOAL_TOOLS: tools.path,
    XDG_CONFIG_HOME: join(tools.path, 'config'),
    CARGO_HOME: join(tools.path, 'cargo'),
    PATH: [
      join(wrapperFolder(policy), 'bin'),
      ...[tools.path, setupTools(policy)].flatMap(installedPrograms),
      env.PATH || '/usr/bin:/bin',
    ].join(delimiter),
    // Husky's installer would fail on the locked git config.
    HUSKY: env.HUSKY ?? '0',
    TMPDIR: tmpVariable(policy.folder),
    XDG_RUNTIME_DIR: env.XDG_RUNTIME_DIR && tmpVariable(policy.folder),
  };
}

/** The environment of a command that was approved to run with the user's credentials. */
export function outsideEnvironment({ env, passEnv, workspace, sandbox }: SandboxPolicy): Environment {
  // The workspace's programs go last, so that an approved `git` is not one that the goal has planted.
  const trusted = trustedPath(env.PATH, workspace).split(delimiter);
  const path = [...new Set([...trusted, ...(env.PATH?.split(delimiter) ?? [])])].join(delimiter);
  return { ...withoutModelAccess(env, passEnv), ...UNATTENDED, ...(sandbox && env.PATH ? { PATH: path } : {}) };
}

/**
 * Some secret variables need a replacement. Without one, a package manager would use the public registry, or git would
 * not start.
 */
function standIn(name: string, env: Environment): string | undefined {
  if (/^GIT_CONFIG_VALUE_\d+$/.test(name)) return '';
  if (!/REGISTRY|INDEX|PROXY|^GIT_CONFIG_KEY_/i.test(name)) return undefined;
  const address = withoutLogin(withProxyScheme(name, env[name] ?? ''));
  return address !== env[name] && secretNames({ [name]: address }).length === 0 ? address : undefined;
}

function gitVariables(env: Environment): Environment {
  const count = Number(env.GIT_CONFIG_COUNT) || 0;
  const settings = Object.entries(GIT_SETTINGS).flatMap(([key, value], at) => [
    [`GIT_CONFIG_KEY_${count + at}`, key],
    [`GIT_CONFIG_VALUE_${count + at}`, value],
  ]);
  return { ...Object.fromEntries(settings), GIT_CONFIG_COUNT: String(count + settings.length / 2) };
}
