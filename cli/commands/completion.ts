import { UserError } from '../../activities/util/user-error.js';
import { SCRIPTS } from '../completion/scripts.js';
import type { Invocation } from '../invocation.js';
import { print, printJson } from '../views/terminal.js';

export async function completion({ home, args: [shell = '', ...words], options }: Invocation): Promise<void> {
  const name = shell.trim().toLowerCase();
  const script = SCRIPTS.get(name);
  if (!script) throw new UserError(`There is no completion for "${shell}". Say bash, zsh or fish.`);
  if (words.length === 0) return options.json ? printJson({ shell: name, script }) : print(script);
  const { candidatesFor } = await import('../completion/candidates.js');
  for (const { word, about } of candidatesFor(words.slice(1).map(String), home))
    print(about ? `${word}\t${about}` : word);
}
