import { join } from 'node:path';
import { changeTime, lastChanges } from './changed-at.js';
import { findRoot } from './disk.js';
import type { Pace } from './pace.js';
import { covers, parentsOf, type RawPath } from './raw-paths.js';
import { digestRefs } from './scan/repository.js';
import { Scanner } from './scanner.js';
import { SpareFiles, worthWatching } from './spare.js';
import { Batch } from './git/batch.js';
import {
  type Commit,
  type Committer,
  findCommit,
  latestCommit,
  moveHead,
  nameCommit,
  type Notes,
  readCommit,
  readNotes,
  writeCommit,
} from './git/history.js';
import { prepareFolder } from './git/folder.js';
import type { Objects } from './git/objects.js';
import { compareTrees, type Entry, fileFinder, isSame, updateTree } from './git/trees.js';
import { type Author, Timeline } from './timeline.js';

interface ScanOptions {
  /** Look at these files and folders alone. */
  only?: readonly RawPath[] | undefined;
  /** Ignored files of the user's to watch from now on. */
  watch?: readonly RawPath[];
  /** Who made all that is found. Otherwise the timeline says. */
  by?: Committer | undefined;
  /** A checkpoint whose files are recorded even if they are ignored by now. */
  follow?: Commit | undefined;
}

interface Chain {
  /** The commit on disk that `head` builds on. */
  saved: string;
  head: Commit;
  /** The period of the timeline in which the last whole scan was made. */
  period: number;
}

type Files = Pick<Commit, 'tree' | 'spare'>;

/**
 * Records the workspace as a chain of commits, each with the changes of one author. A scan adds commits in memory, which
 * is quick enough to do around every command; `save` puts them on disk.
 */
export class Recorder {
  readonly timeline: Timeline;
  readonly scanner: Scanner;
  readonly #spare = new SpareFiles();
  #start: Commit | undefined;
  #chain: Chain | undefined;
  #watched: Set<RawPath> | undefined;
  #notes: Notes | undefined;

  constructor(
    readonly objects: Objects,
    readonly workspace: string,
    ours: readonly string[],
  ) {
    this.timeline = new Timeline(join(objects.folder, 'timeline'));
    this.scanner = new Scanner(objects, workspace, ours);
  }

  get start(): Commit | undefined {
    return (this.#start ??= findCommit(this.objects, 'start'));
  }

  /** The latest commit, saved or not. */
  get head(): Commit | undefined {
    const saved = latestCommit(this.objects);
    // If another process has saved a commit meanwhile, build on that one.
    if (saved && saved.commit !== this.#chain?.saved) {
      this.#chain = { saved: saved.commit, head: saved, period: this.timeline.savedScan };
      this.#watched = undefined;
      this.#notes = undefined;
    }
    return this.#chain?.head;
  }

  /** The authors who could have changed something since the last whole scan. */
  get unscanned(): Set<Author> {
    const periods = this.timeline.since(this.#chain?.period ?? 0);
    // A goal of format 1 has no timeline.
    if (periods.length === 0) return new Set([findCommit(this.objects, 'end') ? 'user' : 'uncertain']);
    return new Set(periods.map(({ author }) => author));
  }

  async recordStart(pace: Pace): Promise<Commit> {
    if (this.start) return this.start;
    const root = findRoot(this.workspace);
    await prepareFolder(this.objects);
    this.timeline.begin('user');
    const takenAt = Date.now();
    const batch = new Batch(this.objects, pace);
    const { top, notes, inodes } = await this.scanner.scan(batch, []);
    const spare = await updateTree(
      batch,
      undefined,
      await this.#spare.look(root, batch, worthWatching(root, notes.ignored)),
    );
    const stored = { tree: top.id, spare, notes: addJson(batch, notes), inodes: addJson(batch, inodes) };
    const refs = await digestRefs(root, pace);
    const commit = writeCommit(
      batch,
      { ...stored, name: 'start', by: 'nobody', takenAt, changedAt: null, refs },
      undefined,
    );
    await this.#flush(batch);
    return nameCommit(this.objects, 'start', commit);
  }

  async scan(pace: Pace, { only, watch = [], by, follow }: ScanOptions = {}): Promise<Commit> {
    const start = this.start ?? (await this.recordStart(pace));
    const previous = this.head ?? start;
    const chain = this.#chain as Chain;
    const root = findRoot(this.workspace);
    const batch = new Batch(this.objects, pace);
    const [period, takenAt] = [this.timeline.position, Date.now()];
    const wasSlow = !only && this.timeline.hasSlowCommandSince(chain.period);
    const commit = (files: Files, author: Committer): void => {
      const { head } = chain;
      if (files.tree === head.tree && files.spare === (head.spare ?? start.spare)) return;
      const facts = { name: null, by: author, takenAt, notes: head.notes, refs: head.refs, changedAt: null };
      chain.head = writeCommit(batch, { ...files, ...facts, ...(wasSlow && author === 'goal' && { wasSlow }) }, head);
    };

    const watched = await this.#watchedPaths(start, previous, pace);
    let spare = previous.spare ?? start.spare;
    const fresh = watch.filter((path) => !watched.has(path));
    if (fresh.length > 0) {
      spare = await updateTree(batch, spare, await this.#spare.look(root, batch, fresh));
      commit({ tree: previous.tree, spare }, 'nobody');
      for (const path of fresh) watched.add(path);
    }

    const { top, notes } = await this.scanner.scan(batch, [start, ...(follow ? [follow] : []), previous], only);
    const narrowed = only && new Set(only);
    const looked = await this.#spare.look(
      root,
      batch,
      [...watched].filter((path) => !narrowed || covers(narrowed, path)),
    );
    const findSpare = fileFinder(this.objects, spare);
    const spareChanges = [...looked].filter(([path, entry]) => !isSame(findSpare(path), entry));
    const found = {
      tree: top.id,
      spare: spareChanges.length > 0 ? await updateTree(batch, spare, spareChanges) : spare,
    };

    const authors = by ? new Set([by]) : this.unscanned;
    if (authors.size > 1) {
      const differences = await compareTrees(this.objects, previous.tree, top.id, pace);
      const changes = differences.map(({ path, after }) => [path, after] as const);
      for (const author of ['user', 'uncertain'] as const) {
        const [inTree, inSpare] = [
          await this.#madeBy(author, changes, pace),
          await this.#madeBy(author, spareChanges, pace),
        ];
        if (inTree.length + inSpare.length === 0) continue;
        spare = await updateTree(batch, spare, inSpare);
        commit({ tree: await updateTree(batch, chain.head.tree, inTree), spare }, author);
      }
    }
    commit(found, authors.size > 1 ? 'goal' : ([...authors][0] ?? 'goal'));
    if (!only) chain.period = period;
    this.#notes = narrowed ? updateNotes(this.#notes ?? readNotes(this.objects, previous), notes, narrowed) : notes;
    return chain.head;
  }

  /** Records, without a scan, that a restore made the files equal to this checkpoint. */
  assumeRestored(name: string, pace: Pace): void {
    const [head, restored] = [this.head, findCommit(this.objects, name)];
    if (!head || !restored || !this.#chain) return;
    const { tree, notes, refs, takenAt } = restored;
    const facts = { tree, spare: head.spare, notes, refs, takenAt, name: null, changedAt: null };
    this.#chain.head = writeCommit(new Batch(this.objects, pace), { ...facts, by: 'restore' }, head);
  }

  /** Gives the last scan a name, and saves it. */
  async name(name: string, pace: Pace): Promise<Commit> {
    const batch = new Batch(this.objects, pace);
    const commit = await this.#describe(name, batch);
    await this.#flush(batch);
    return this.#saved(await nameCommit(this.objects, name, commit));
  }

  /** The last whole scan, readable by git but known to no other process. */
  async peek(pace: Pace): Promise<Commit> {
    const batch = new Batch(this.objects, pace);
    const commit = await this.#describe(null, batch);
    await this.#flush(batch);
    return commit;
  }

  async save(pace: Pace): Promise<void> {
    const { head } = this;
    if (!head) return;
    if (head.commit !== this.#chain?.saved) {
      await this.#flush(new Batch(this.objects, pace));
      await moveHead(this.objects, head);
    }
    this.#saved(head);
  }

  #saved(head: Commit): Commit {
    const period = this.#chain?.period ?? 0;
    this.#chain = { saved: head.commit, head, period };
    this.timeline.saveScan(period);
    return head;
  }

  async #flush(batch: Batch): Promise<void> {
    await batch.flush();
    await this.scanner.saveStatuses();
    batch.pace.signal?.throwIfAborted();
  }

  async #describe(name: string | null, batch: Batch): Promise<Commit> {
    const { objects, head } = this;
    if (!head) throw new Error('The workspace has not been scanned.');
    const root = findRoot(this.workspace);
    // The time of the last change counts from the goal's own last checkpoint, not from one of a restore.
    let named = head;
    while (!/^(start|turn-|end)/.test(named.name ?? '') && named.parent) named = readCommit(objects, named.parent);
    const changed = await lastChanges(root, objects, { start: this.start ?? named, from: named, to: head }, batch.pace);
    // A retry takes the same name again, and must not forget what the first attempt saw change.
    const earlier = named.name === name ? named : undefined;
    const lastChanged = [...(changed ?? []), ...(earlier?.lastChanged ?? [])].slice(0, 20);
    const changedAt = changed ? Math.max(changed[0]?.at ?? 0, earlier?.changedAt ?? 0) : (earlier?.changedAt ?? null);
    const { tree, spare, by } = head;
    const facts = { name, by, takenAt: Date.now(), changedAt, lastChanged, refs: await digestRefs(root, batch.pace) };
    return writeCommit(
      batch,
      { tree, spare, notes: this.#notes ? addJson(batch, this.#notes) : head.notes, ...facts },
      head,
    );
  }

  async #watchedPaths(start: Commit, previous: Commit, pace: Pace): Promise<Set<RawPath>> {
    if (this.#watched) return this.#watched;
    const lists = [start, previous].map(({ spare }) => compareTrees(this.objects, undefined, spare, pace));
    this.#watched = new Set((await Promise.all(lists)).flat().map(({ path }) => path));
    return this.#watched;
  }

  /** Tells authors apart by the times of the files. A deletion leaves only its folder's time, which anyone may have set. */
  async #madeBy<Change extends readonly [RawPath, Entry | undefined]>(
    author: Author,
    changes: Change[],
    pace: Pace,
  ): Promise<Change[]> {
    const root = findRoot(this.workspace);
    const since = this.timeline.since(this.#chain?.period ?? 0)[0]?.from ?? 0;
    const mayBeGoals = this.unscanned.has('goal');
    const made: Change[] = [];
    for (const change of changes) {
      if (pace.due) await pace.rest();
      const [path, entry] = change;
      const likely = this.timeline.authorAt(changeTime(root, path, since));
      if ((!entry && mayBeGoals && likely === 'user' ? 'uncertain' : likely) === author) made.push(change);
    }
    return made;
  }
}

/** The earlier notes, with what a scan of some paths found in them and on the way to them. */
function updateNotes(earlier: Notes, found: Notes, scanned: ReadonlySet<RawPath>): Notes {
  if (scanned.has('')) return found;
  const onTheWay = new Set([...scanned].flatMap(parentsOf));
  const update = (list: 'ignored' | 'empty' | 'private'): RawPath[] =>
    earlier[list].filter((path) => !onTheWay.has(path) && !covers(scanned, path)).concat(found[list]);
  return { ...found, ignored: update('ignored'), empty: update('empty'), private: update('private') };
}

function addJson(batch: Batch, value: unknown): string {
  return batch.add('blob', Buffer.from(JSON.stringify(value)));
}
