import { isAbsolute, normalize, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isWithin } from '../../util/files.js';
import { realPath } from '../../util/inspect.js';

/** The values of each key, as `git config --list` spells it. */
export type GitConfig = Map<string, string[]>;

export interface Change {
  key: string;
  /** None if the key is removed. */
  values: string[];
}

/** What decides whether a change is harmless. */
interface Surroundings {
  /** All that the user's git reads for this repository, includes and global settings too. */
  existing: GitConfig;
  /** The folders that the goal can write to. */
  writable: readonly string[];
  /** Where a relative address starts from. Without it, none is accepted. */
  base?: string;
}

const REMOTE_NAME = /^\w[\w.-]*$/;
const NETWORK_URL = /^(https?|ssh|git):\/\/(\w[\w.%+:~-]*@)?(\w[\w.-]*|\[[\da-f:]+\])(:\d+)?\/\S*$/i;
const SCP_ADDRESS = /^(\w[\w.-]*@)?\w[\w.-]*:(?!\/\/)[\w~/.]\S*$/;

/** Reads the output of `git config --null --list`. */
export function parseConfig(listing: string): GitConfig {
  const config: GitConfig = new Map();
  for (const entry of listing.split('\0').filter(Boolean)) {
    const [key = '', ...lines] = entry.split('\n');
    const values = config.get(key) ?? [];
    values.push(lines.length > 0 ? lines.join('\n') : 'true');
    config.set(key, values);
  }
  return config;
}

export function changesBetween(before: GitConfig, after: GitConfig): Change[] {
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((key) => !isDeepStrictEqual(before.get(key), after.get(key)))
    .map((key) => ({ key, values: after.get(key) ?? [] }));
}

export function partsOf(key: string): { section: string; name: string; setting: string } {
  const [, section = '', name = '', setting = ''] = /^(\w+)\.(.+)\.([\w-]+)$/.exec(key) ?? [];
  return { section, name, setting };
}

/** Keeps branch tracking, new remotes and the registering of submodules. None of them makes git run a program. */
export function harmlessChanges(changes: readonly Change[], around: Surroundings): Change[] {
  const remotesIn = (keys: Iterable<string>): Set<string> =>
    new Set(Array.from(keys, partsOf).flatMap(({ section, name }) => (section === 'remote' ? name : [])));
  const old = remotesIn(around.existing.keys());
  const isAddress = ({ key, values: [url, ...more] }: Change): boolean =>
    partsOf(key).setting === 'url' && url !== undefined && more.length === 0 && isHarmlessUrl(url, around);
  const addressed = remotesIn(changes.filter(isAddress).map(({ key }) => key));
  const isNew = (name: string): boolean => addressed.has(name) && !old.has(name) && REMOTE_NAME.test(name);

  return changes.filter((change) => {
    const { key, values } = change;
    const { section, name, setting } = partsOf(key);
    const all = (pattern: RegExp): boolean => values.every((value) => pattern.test(value));
    if (/\p{Cc}/u.test(key + values.join(''))) return false;
    if (section === 'remote' && !isNew(name)) return false;
    if (section === 'submodule' && (values.length !== 1 || /(^|[/\\])\.\.([/\\]|$)/.test(name))) return false;
    switch (`${section}.${setting}`) {
      case 'branch.remote':
        return values.every((remote) => remote === '.' || old.has(remote) || isNew(remote));
      case 'branch.merge':
        return all(/^refs\/[^\s:]+$/);
      case 'branch.rebase':
        return all(/^(true|false)$/);
      case 'remote.url':
        return true;
      case 'remote.fetch':
        return values.every(
          (value) => /^\+?refs\/heads\/[^\s:]+:refs\/remotes\/([^/]+)\/\S+$/.exec(value)?.[1] === name,
        );
      case 'remote.tagopt':
        return all(/^--(no-)?tags$/);
      case 'submodule.url':
        return !around.existing.has(key) && isAddress(change);
      case 'submodule.active':
        return all(/^true$/);
      case 'submodule.update':
        return !around.existing.has(key) && all(/^(checkout|rebase|merge|none)$/);
      default:
        return false;
    }
  });
}

/** Other schemes start a helper program, and a push to a folder runs the hooks in it. */
function isHarmlessUrl(url: string, { writable, base }: Surroundings): boolean {
  if (/\p{Cc}/u.test(url)) return false;
  if (NETWORK_URL.test(url) || SCP_ADDRESS.test(url)) return true;
  const path = url.replace(/^file:\/\/(?=\/)/, '');
  if (/[:%]/.test(path) || normalize(path) !== path) return false;
  if (!isAbsolute(path) && !(base && path.startsWith('../'))) return false;
  const folder = resolve(base ?? '/', path);
  // Git also tries the name with `.git` added. /proc and /dev have links to the working directory.
  return [folder, `${folder}.git`]
    .flatMap((each) => [each, realPath(each)])
    .every((each) => ![...writable, '/proc', '/dev'].some((unsafe) => isWithin(unsafe, each)));
}
