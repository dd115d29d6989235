import type { Redirection } from 'unbash';
import { type Call, literal } from './call.js';
import { callIn, type Scope } from './scope.js';
import { type Expander, expand } from './words.js';

interface Streams {
  settings: Partial<Scope>;
  /** The shell opens each file itself, before the command and in its own folder. That appears as a `>` or `>>` call. */
  openings: Call[];
}

/** Where these redirections make a command read from and write to. */
export function streamsOf(redirects: readonly Redirection[], scope: Scope, shell: Expander): Streams {
  const settings: Partial<Scope> = {};
  const openings: Call[] = [];
  for (const redirect of redirects) {
    if (redirect.type === 'HereDoc') {
      const { text, parts } = redirect.body;
      const words = expand({ text: '', value: text, parts }, shell, { whole: true });
      settings.stdin = [callIn(literal('echo'), words, scope)];
      continue;
    }
    const words = redirect.target ? expand(redirect.target, shell, { whole: true }) : [];
    if (redirect.operator === '<<<') settings.stdin = [callIn(literal('echo'), words, scope)];
    else if (redirect.operator === '<') settings.stdin = [callIn(literal('cat'), words, scope)];
    else if (!/^(\d+|-|\/dev\/null)$/.test(words[0]?.text ?? '')) {
      settings.outputs = [...(settings.outputs ?? []), ...words];
      settings.appends = redirect.operator.endsWith('>>');
      const name = literal(settings.appends || redirect.operator.startsWith('<') ? '>>' : '>');
      openings.push(callIn(name, [], { ...scope, stdin: [], outputs: words }));
    }
  }
  return { settings, openings };
}
