import { join } from 'node:path';
import { count } from '../../../workflows/words.js';
import { birthTime, inspect } from '../../util/inspect.js';
import type { Call } from '../reading/call.js';
import type { Line } from '../reading/line.js';
import { abandonCommits } from './git-commits.js';
import { discardTracked } from './git-files.js';
import { type RefChange, refChanges } from './git-ref-changes.js';
import { commitNamed, type Losses, otherGitCalls, type Repository, repositoryAt } from './git-repository.js';
import { wildcard } from './glob.js';
import { list } from './wording.js';

/** Where a ref points: a commit that exists now, and what the line will have put on top of it. */
interface Tip {
  id: string;
  newCommits: number;
  merged: Tip[];
}

const KEEPS_COMMITS = /^(HEAD$|refs\/(heads|tags|remotes)\/)/;
const known = new WeakMap<Line, Map<string, Refs>>();

/** What the user would lose by a call's changes to branches and tags. */
export async function moveRefs(repository: Repository, call: Call, { treeStays = false } = {}): Promise<Losses> {
  const refs = await refsBefore(repository, call);
  const left = await refs.apply(call);
  if (left.size === 0) return [];

  const kept = [...refs.tips].flatMap(([ref, tip]) => (KEEPS_COMMITS.test(ref) ? [tip, ...tip.merged] : []));
  const going = [...left.values()];
  const ids = (tips: Tip[]): string[] => [...new Set(tips.map(({ id }) => id))];
  const tags = [...left.keys()]
    .filter((ref) => isUsersTag(ref, repository))
    .map((ref) => ref.slice('refs/tags/'.length));
  const isHeld = (tip: Tip): boolean =>
    kept.some(({ id, newCommits }) => id === tip.id && newCommits >= tip.newCommits);
  // The commits that the line will make do not exist yet: their content is still uncommitted.
  const dropsNewCommits = !treeStays && going.some((tip) => tip.newCommits > 0 && !isHeld(tip));
  return [
    tags.length > 0 ? `${count(tags.length, 'tag')} of yours: ${list(tags)}` : undefined,
    ...(await abandonCommits(repository, ids(going), ids(kept), { treeStays })),
    ...(dropsNewCommits ? await discardTracked(repository, call) : []),
  ];
}

/** A packed tag has no time of its own, so it belongs to whoever made the repository. */
function isUsersTag(ref: string, { commonDir, line }: Repository): boolean {
  const stats = ref.startsWith('refs/tags/') && (inspect(join(commonDir, ref)) ?? inspect(commonDir));
  return stats ? line.context.isUsersTime(birthTime(stats)) : false;
}

/** The refs as the earlier commands of the line will have left them. Calls are judged in order, so each is applied once. */
async function refsBefore(repository: Repository, call: Call): Promise<Refs> {
  const { line, gitDir } = repository;
  const ofLine = known.get(line) ?? new Map<string, Refs>();
  const refs = ofLine.get(gitDir) ?? (await Refs.read(repository));
  known.set(line, ofLine.set(gitDir, refs));
  for (const earlier of otherGitCalls(call, line).earlier) {
    if (refs.seen.has(earlier) || !earlier.cwd || refChanges(earlier).length === 0) continue;
    const isHere = earlier.cwd === call.cwd || (await repositoryAt(earlier.cwd, line))?.gitDir === gitDir;
    if (isHere) await refs.apply(earlier);
    refs.seen.add(earlier);
  }
  return refs;
}

class Refs {
  readonly seen = new Set<Call>();
  private previous: string | undefined;

  private constructor(
    private readonly repository: Repository,
    /** By full name. `HEAD` is among them only while it is detached. */
    readonly tips: Map<string, Tip>,
    private current: string,
  ) {}

  static async read(repository: Repository): Promise<Refs> {
    const rows = await repository.git('for-each-ref', '--format=%(refname) %(objectname) %(*objectname)');
    const [current = 'HEAD'] = await repository.git('symbolic-ref', '--quiet', 'HEAD');
    const detached = current === 'HEAD' ? await commitNamed(repository, 'HEAD') : undefined;
    const tips = new Map<string, Tip>();
    for (const row of detached ? [...rows, `HEAD ${detached}`] : rows) {
      const [ref = '', id = '', tagged] = row.split(' ');
      tips.set(ref, { id: tagged || id, newCommits: 0, merged: [] });
    }
    return new Refs(repository, tips, current);
  }

  /** Returns the refs that the call moves or deletes, each with the tip that it pointed at. */
  async apply(call: Call): Promise<Map<string, Tip>> {
    this.seen.add(call);
    const left = new Map<string, Tip>();
    for (const change of refChanges(call)) await this.change(change, call, left);
    return left;
  }

  private async change(change: RefChange, call: Call, left: Map<string, Tip>): Promise<void> {
    const head = this.tips.get(this.current);
    switch (change.kind) {
      case 'commit':
        if (head) this.tips.set(this.current, { ...head, newCommits: head.newCommits + 1 });
        return;
      case 'merge': {
        const other = await this.resolve(change.other);
        if (head && other)
          this.tips.set(this.current, { ...head, merged: [...new Set([...head.merged, other, ...other.merged])] });
        return;
      }
      case 'create': {
        const tip = this.tips.get(change.ref) ?? (await this.resolve(change.to));
        if (tip) this.tips.set(change.ref, tip);
        return;
      }
      case 'switch':
        return this.switchTo(change, left);
      case 'set':
        return this.set(change, call, left);
    }
  }

  private async switchTo({ to, detach }: RefChange & { kind: 'switch' }, left: Map<string, Tip>): Promise<void> {
    const branch = to === '@{-1}' && this.previous ? this.previous : `refs/heads/${to}`;
    const isBranch = !detach && this.tips.has(branch);
    const commit = isBranch ? undefined : await this.resolve(to);
    if (to === 'HEAD' || (!isBranch && !commit)) return;
    const detached = this.tips.get('HEAD');
    if (detached) left.set('HEAD', detached);
    if (commit) this.tips.set('HEAD', commit);
    else this.tips.delete('HEAD');
    [this.previous, this.current] = [this.current, isBranch ? branch : 'HEAD'];
  }

  private async set(change: RefChange & { kind: 'set' }, call: Call, left: Map<string, Tip>): Promise<void> {
    const tip = change.to ? await this.resolve(change.to) : undefined;
    // `git reset WORD` names a file if it names no commit.
    if (!tip && call.args[0] === 'reset' && call.words.every((word) => word.known)) return;
    const from = change.from ? await this.resolve(change.from) : undefined;
    const name = change.ref === 'HEAD' ? this.current : change.ref;
    const matches = wildcard(name);
    const refs = name.includes('*') ? [...this.tips.keys()].filter((ref) => matches(ref) !== false) : [name];
    for (const ref of refs.filter((each) => !(change.unlessCurrent && each === this.current))) {
      const old = this.tips.get(ref);
      if (old && (old.id !== tip?.id || old.newCommits > tip.newCommits)) left.set(ref, from ?? old);
      if (tip) this.tips.set(ref, tip);
      else this.tips.delete(ref);
    }
  }

  private async resolve(revision: string): Promise<Tip | undefined> {
    const [, name = '', steps = ''] = /^([^~^]*)(.*)$/s.exec(revision) ?? [];
    const names = /^(HEAD|@)$/.test(name) ? [this.current] : [name, `refs/tags/${name}`, `refs/heads/${name}`];
    const tip = names.map((ref) => this.tips.get(ref)).find(Boolean);
    if (tip && steps === '') return tip;
    const back = /^~\d+$/.test(steps) ? Number(steps.slice(1)) : /^[~^]+$/.test(steps) ? steps.length : undefined;
    if (tip && back !== undefined && back <= tip.newCommits) return { ...tip, newCommits: tip.newCommits - back };
    const rest = tip && back !== undefined ? `~${back - tip.newCommits}` : steps;
    const id = await commitNamed(this.repository, (tip?.id ?? name) + rest);
    return id ? { id, newCommits: 0, merged: [] } : undefined;
  }
}
