import { count } from '../../../workflows/words.js';
import type { Call, Word } from '../reading/call.js';
import type { Line } from '../reading/line.js';
import { type Options, readOptions } from '../reading/options.js';
import type { Effect } from '../rules/rule.js';
import type { GuardContext } from '../types.js';
import { askGit } from './git.js';
import { list, shorten } from './wording.js';

// git takes any unambiguous start of a long option.
const FORCING = /^(--(for|mi|de|pru)(?!ce-if)|-[a-np-z46]*[fd]|\+|:.)/;
const MAX_REFS = 5;

/** The words that make a push overwrite or delete what the remote has. */
export function forcingWords({ words }: Call): Word[] {
  return words.filter(({ text }) => FORCING.test(text));
}

/** How many commits would go to which remote and branch, as far as the last fetch tells. */
export async function assessPush(call: Call, { context, calls }: Line): Promise<Effect> {
  const git = gitIn(call, context);
  const options = pushOptions(call);
  const { remote, branch, url } = await destination(call, context);
  const refspecs = options.operands.slice(1).map(({ text }) => text);
  const unpushed = async (...refs: string[]): Promise<string> => {
    const amount = await git('rev-list', '--count', `--not`, `--remotes=${remote}`, '--not', ...refs, '--');
    return amount ? count(Number(amount), 'commit') : 'an unknown number of commits';
  };
  const describe = async (refspec: string): Promise<string> => {
    const [source = '', target = source] = refspec.replace(/^\+/, '').split(':');
    const name = `${remote}/${(target === 'HEAD' ? (branch ?? target) : target).replace(/^refs\/heads\//, '')}`;
    if (!source || options.has('d delete')) return `deletes ${name}`;
    const lost =
      forcingWords(call).length > 0 &&
      (await git('rev-list', '--count', '--end-of-options', `${source}..${name}`, '--'));
    const dropped = Number(lost) > 0 ? `, dropping ${count(Number(lost), 'commit')} there` : '';
    return `${await unpushed('--end-of-options', source)} to ${name}${dropped}`;
  };

  const every = ['mirror', 'all', 'tags'].find((name) => options.has(name));
  const parts = await Promise.all(
    (refspecs.length > 0 || every ? refspecs : ['HEAD']).slice(0, MAX_REFS).map(describe),
  );
  if (refspecs.length > MAX_REFS) parts.push(`also ${list(refspecs.slice(MAX_REFS))}`);
  if (every) {
    const [refs, noun] = every === 'tags' ? ['--tags', 'tag'] : ['--branches', every === 'all' ? 'branch' : 'ref'];
    parts.push(`every ${noun}, with ${await unpushed(refs)}, to ${remote}`);
  }
  const commitsFirst = calls.some(({ program, args }) => program === 'git' && args[0] === 'commit');
  const notes = `${url === remote ? '' : ` (${shorten(url)})`}${commitsFirst ? ', plus what this line commits' : ''}`;
  return { scope: `${parts.map(shorten).join(', ')}${notes}`, outside: true, named: forcingWords(call) };
}

export async function pushUrl(call: Call, context: GuardContext): Promise<string> {
  return (await destination(call, context)).url;
}

async function destination(
  call: Call,
  context: GuardContext,
): Promise<{ remote: string; branch?: string; url: string }> {
  const git = gitIn(call, context);
  const [branch, listing = ''] = await Promise.all([
    git('symbolic-ref', '--short', '--quiet', 'HEAD'),
    git('config', '--null', '--get-regexp', '^(remote|branch)\\.'),
  ]);
  const config = new Map(listing.split('\0').map((entry) => entry.split('\n', 2) as [string, string]));
  const first = (...keys: string[]): string | undefined => keys.map((key) => config.get(key)).find(Boolean);
  const options = pushOptions(call);
  const usual = first(`branch.${branch}.pushremote`, 'remote.pushdefault', `branch.${branch}.remote`) ?? 'origin';
  const remote = options.operands[0]?.text ?? options.value('repo') ?? usual;
  return { remote, branch, url: first(`remote.${remote}.pushurl`, `remote.${remote}.url`) ?? remote };
}

function pushOptions({ words }: Call): Options {
  return readOptions(words.slice(1), 'o push-option repo receive-pack exec');
}

function gitIn({ cwd, place }: Call, context: GuardContext): (...args: string[]) => Promise<string | undefined> {
  return async (...args) => (cwd && !place ? askGit(cwd, args, context) : undefined);
}
