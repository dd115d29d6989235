import { dirname, join } from 'node:path';
import { type Call, literal, unknown } from './call.js';
import type { Disk } from './disk.js';
import type { Launch } from './launch.js';
import { readOptions } from './options.js';

const MAX_SUBMODULES = 1000;

/** The plain form of a git command with leading options, or the shell code that a subcommand is given. */
export function gitCommands(call: Call, disk: Disk): Launch[] | undefined {
  if (call.program !== 'git') return undefined;
  if (call.args[0]?.startsWith('-')) return withoutOptions(call);
  const code = nestedCode(call);
  if (!code) return [];
  const folders =
    call.args[0] === 'submodule' && call.cwd ? submodules(call.cwd, disk, call.args.includes('--recursive')) : [];
  return folders.length > 0 ? folders.map((folder) => ({ run: code, cwd: literal(folder) })) : [{ run: code }];
}

/** The folders that the nearest `.gitmodules` names. */
function submodules(cwd: string, disk: Disk, recursive: boolean): string[] {
  let top = cwd;
  while (!disk.read(top, '.gitmodules') && top !== dirname(top)) top = dirname(top);
  const found = new Set([top]);
  for (const folder of found) {
    if (found.size > MAX_SUBMODULES) throw new RangeError('too many submodules to follow');
    if (folder !== top && !recursive) break;
    const text = disk.read(folder, '.gitmodules')?.text ?? '';
    for (const [, path = ''] of text.matchAll(/^[ \t]*path ?= ?(.+)$/gm)) found.add(join(folder, path.trim()));
  }
  return [...found].slice(1);
}

function nestedCode({ words, args: [verb, ...others] }: Call): string | undefined {
  const [action, ...rest] = others.slice(/^(-q|--quiet)$/.test(others[0] ?? '') ? 1 : 0);
  if (verb === 'rebase') return readOptions(words, 'x exec').value('x exec');
  const runsRest = (verb === 'submodule' && action === 'foreach') || (verb === 'bisect' && action === 'run');
  return runsRest ? rest.join(' ').replace(/^(--recursive |--quiet |-q )+/, '') : undefined;
}

function withoutOptions({ name, words }: Call): Launch[] {
  const options = readOptions(words, 'C c git-dir work-tree namespace config-env', { inOrder: true });
  const [verb, ...rest] = options.operands;
  if (!verb || verb.text.startsWith('-') || options.has('help version')) return [];
  const folders = [...options.values('C'), ...options.values('work-tree')];
  const cwd = folders.length > 1 ? unknown('') : folders[0];
  const alias = options.values('c').find(({ text }) => text.startsWith(`alias.${verb.text}=`));
  if (!alias) return [{ run: [name, verb, ...rest], replaces: true, cwd }];
  const meaning = alias.text.slice(alias.text.indexOf('=') + 1);
  const code = meaning.startsWith('!') ? meaning.slice(1) : `git ${meaning}`;
  return [{ run: `${code} "$@"`, arguments: rest, replaces: true, cwd }];
}
