import { readFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { isSecretName } from '../secrets/names.js';
import { isWithin } from '../../util/files.js';
import { attempt, inspect, realPath } from '../../util/inspect.js';
import { configFolders, under, userHomes } from './hidden.js';
import { standInName } from './mounts.js';
import type { SandboxPolicy, Mount } from './types.js';

const IN_HOME = [
  '.npmrc',
  '.yarnrc',
  '.yarnrc.yml',
  '.bunfig.toml',
  '.gitconfig',
  '.pip/pip.conf',
  '.condarc',
  '.cargo/config.toml',
  '.m2/settings.xml',
  '.gradle/gradle.properties',
];
const IN_CONFIG = ['git/config', 'pip/pip.conf', 'uv/uv.toml', 'pnpm/rc'];
const VARIABLES = ['npm_config_userconfig', 'NPM_CONFIG_USERCONFIG', 'PIP_CONFIG_FILE', 'GIT_CONFIG_GLOBAL'];

/** Files that mix settings with tokens. Hiding one would silently send a package manager to the public registry. */
export function settingsMounts({ env, folder, workspace }: SandboxPolicy): Mount[] {
  return [
    ...under(userHomes(env), IN_HOME),
    ...under(configFolders(env), IN_CONFIG),
    ...VARIABLES.map((name) => env[name] ?? ''),
    join(env.CARGO_HOME ?? '', 'config.toml'),
  ]
    .filter((path) => isAbsolute(path) && !isWithin(workspace, path))
    .map((path) => realPath(path))
    .filter((path) => !isWithin(workspace, path) && inspect(path)?.isFile())
    .map((path) => {
      const source = join(folder, 'settings', standInName(path));
      return { path, access: 'read', source, role: 'settings' };
    });
}

/** The settings files that hold no token just now, so that they need no copy. */
export function settingsWithoutTokens(mounts: readonly Mount[], passEnv: readonly string[]): Mount[] {
  return mounts.filter(({ role, path }) => {
    const settings = role === 'settings' ? attempt(() => readFileSync(path, 'utf8')) : undefined;
    return settings !== undefined && withoutTokens(settings, passEnv) === settings;
  });
}

/** Works on INI, TOML, YAML and XML alike. A token that only names a variable which was let in is kept. */
export function withoutTokens(settings: string, passEnv: readonly string[]): string {
  const holdsToken = (line: string): boolean => {
    const [, key = '', value = ''] = /^[\s#;]*"?(?:\/\/\S*:(?=\w+"?\s*[= ]))?([\w.-]+)"?\s*[=: ](.*)/.exec(line) ?? [];
    const variable = /^[\s"']*\$\{(\w+)\}[\s"']*$/.exec(value)?.[1];
    if (variable && passEnv.includes(variable)) return false;
    return isSecretName(key) || /extraheader$/i.test(key) || /\bpassword=/.test(value);
  };
  return settings
    .split('\n')
    .filter((line) => !holdsToken(line))
    .map(withoutLogin)
    .join('\n')
    .replace(/(\b(?:token|password)\s*=\s*)"[^"]*"/g, '$1""')
    .replace(/<(password|passphrase|httpHeaders)>[^]*?<\/\1>/g, '');
}

/** Takes the user and password out of every web address in a text. */
export function withoutLogin(text: string): string {
  return text.replace(/(https?:\/\/)[^\s/"']*@/g, '$1');
}
