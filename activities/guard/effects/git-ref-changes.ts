import type { Call, Word } from '../reading/call.js';
import type { Options } from '../reading/options.js';
import { gitOptions } from './git-repository.js';

/** What a git command does to a ref. `HEAD` stands for the current branch, and a `*` in a name for any text. */
export type RefChange =
  /** Without `to`, the ref is deleted or gets a commit that cannot be foreseen. With `from`, only the commits up to that one are left behind. */
  | { kind: 'set'; ref: string; to?: string; from?: string; unlessCurrent?: boolean }
  /** It fails if the ref exists. */
  | { kind: 'create'; ref: string; to: string }
  | { kind: 'switch'; to: string; detach?: boolean }
  | { kind: 'commit' }
  | { kind: 'merge'; other: string };

export const CHECKOUT_VALUED = 'b B c C s source orphan create force-create pathspec-from-file';
export const REBASE_VALUED = 'onto x s X exec strategy';
export const HEADS = 'refs/heads/';

export function refChanges(call: Call): RefChange[] {
  switch (call.args[0]) {
    case 'branch':
      return branch(gitOptions(call, 'u set-upstream-to contains merged no-merged points-at sort format'));
    case 'tag':
      return tag(gitOptions(call, 'm F u message file local-user contains points-at sort format'));
    case 'checkout':
    case 'switch':
      return checkout(gitOptions(call, CHECKOUT_VALUED), call);
    case 'worktree': {
      const options = gitOptions(call, 'b B reason');
      return options.values('B').map((name) => set(HEADS, name, options.operands[2]?.text ?? 'HEAD'));
    }
    case 'reset': {
      const [target, ...paths] = gitOptions(call).operands;
      const hasPaths = paths.length > 0 || call.args[1] === '--';
      return target && !hasPaths ? [{ kind: 'set', ref: 'HEAD', to: target.text }] : [];
    }
    case 'update-ref': {
      const options = gitOptions(call, 'm');
      const [name, value] = options.operands;
      if (options.has('stdin')) return [{ kind: 'set', ref: `${HEADS}*` }];
      return name ? [set('', name, options.has('d') ? undefined : value?.text)] : [];
    }
    case 'fetch':
    case 'pull':
      return fetch(gitOptions(call, 'depth j o s X'));
    case 'rebase': {
      const options = gitOptions(call, REBASE_VALUED);
      const [upstream, name] = options.operands;
      const to = options.value('onto');
      return to && upstream ? [{ kind: 'set', ref: name ? HEADS + name.text : 'HEAD', to, from: upstream.text }] : [];
    }
    case 'commit':
      return call.args.includes('--amend') ? [] : [{ kind: 'commit' }];
    case 'merge': {
      const options = gitOptions(call, 'm F s X');
      return options.has('squash') ? [] : options.operands.map(({ text }) => ({ kind: 'merge', other: text }));
    }
    default:
      return [];
  }
}

function set(prefix: string, { text, known }: Word, to?: string): RefChange {
  return { kind: 'set', ref: known ? prefix + text : `${prefix || HEADS}*`, to };
}

function point(prefix: string, name: Word, to: string, forced: boolean): RefChange {
  return forced ? set(prefix, name, to) : { kind: 'create', ref: prefix + name.text, to };
}

function branch(options: Options): RefChange[] {
  const [first, second] = options.operands;
  const forced = options.has('f force D M C');
  if (!first || options.has('r remotes l list a all u set-upstream-to')) return [];
  if (options.has('d D delete')) {
    return forced ? options.operands.map((name) => ({ ...set(HEADS, name), unlessCurrent: true })) : [];
  }
  if (!options.has('m M c C move copy')) return [point(HEADS, first, second?.text ?? 'HEAD', forced)];
  const old = second ? HEADS + first.text : 'HEAD';
  const copy = point(HEADS, second ?? first, old, forced);
  const isRenamed = second && second.text !== first.text && options.has('m M move');
  return isRenamed ? [copy, { kind: 'set', ref: old }] : [copy];
}

function tag(options: Options): RefChange[] {
  const [name, target] = options.operands;
  if (!name || options.has('l list v verify')) return [];
  if (options.has('d delete')) return options.operands.map((each) => set('refs/tags/', each));
  return [point('refs/tags/', name, target?.text ?? 'HEAD', options.has('f force'))];
}

function checkout(options: Options, { args }: Call): RefChange[] {
  const [target, ...paths] = options.operands;
  const [name] = options.values('b B c C create force-create');
  if (name) {
    const forced = options.has('B C force-create');
    return [point(HEADS, name, target?.text ?? 'HEAD', forced), { kind: 'switch', to: name.text }];
  }
  if (!target || paths.length > 0 || args[1] === '--') return [];
  return [{ kind: 'switch', to: target.text === '-' ? '@{-1}' : target.text, detach: options.has('d detach') }];
}

/** The new commit is taken to be the one that was last fetched. */
function fetch(options: Options): RefChange[] {
  const [remote, ...refspecs] = options.operands;
  return refspecs.flatMap(({ text }): RefChange[] => {
    const [, plus, source = '', destination] = /^(\+?)([^:]*):(.+)$/.exec(text) ?? [];
    if (!destination || destination.startsWith('refs/remotes/') || !(plus || options.has('f force'))) return [];
    const ref = destination.startsWith('refs/') ? destination : HEADS + destination;
    const fetched = ref.startsWith('refs/tags/') ? ref : `refs/remotes/${remote?.text}/${source.replace(HEADS, '')}`;
    const to = remote?.text === '.' ? source : fetched;
    return [{ kind: 'set', ref, to, unlessCurrent: !options.has('u update-head-ok') }];
  });
}
