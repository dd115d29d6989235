import { type Call, unknown } from './call.js';
import type { Launch } from './launch.js';
import { readOptions } from './options.js';

/** The plain form of a git command with leading options, or the shell code that a subcommand is given. */
export function gitCommands(call: Call): Launch[] | undefined {
  if (call.program !== 'git') return undefined;
  if (call.args[0]?.startsWith('-')) return withoutOptions(call);
  const code = nestedCode(call);
  return code ? [{ run: code }] : [];
}

function nestedCode({ words, args: [verb, action, ...rest] }: Call): string | undefined {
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
