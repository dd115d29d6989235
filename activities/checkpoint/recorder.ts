import { UserError } from '../system/user-error.js';
import { lastChange } from './changed-at.js';
import { findRoot, realPath } from './disk.js';
import type { Pace } from './pace.js';
import { type RawPath, toRaw } from './raw-paths.js';
import { readExcludes } from './scan/ignore-rules.js';
import { digestRefs } from './scan/repository.js';
import { type Scanned, scanWorkspace } from './scan/scan.js';
import { loadSeen, type SeenFolder, saveSeen } from './scan/seen.js';
import { Tracked } from './scan/tracked.js';
import { saveSpare } from './spare.js';
import { Batch } from './store/batch.js';
import { type Commit, findCommit, latestCommit, nameCommit, readNotes, writeCommit } from './store/history.js';
import { prepareFolder } from './store/layout.js';
import type { Objects } from './store/objects.js';
import { compareTrees, entryFinder } from './store/trees.js';

/** Reading this many files again would cost the next process more than the saved statuses do. */
const WORTH_SAVING = 1000;

/** Takes checkpoints, one at a time. All that it remembers between them is checked against the disk before use. */
export class Recorder {
  readonly #tracked = new Tracked();
  #seen: SeenFolder | undefined;

  constructor(
    readonly objects: Objects,
    readonly workspace: string,
    readonly ours: readonly string[],
  ) {}

  /** With `restoring`, it also saves every file that putting that checkpoint back could overwrite. */
  async record(name: string | null, pace: Pace, restoring?: { target: Commit; spare: RawPath[] }): Promise<Commit> {
    const { objects } = this;
    const start = findCommit(objects, 'start');
    if (start && name === 'start') return start;
    const root = findRoot(this.workspace);
    await prepareFolder(objects);
    const previous = latestCommit(objects);
    const takenAt = Date.now();
    const batch = new Batch(objects, pace);
    const { top, notes, filesRead, inodes } = await this.#scan(root, batch, start, [
      start,
      previous,
      restoring?.target,
    ]);
    const sparePaths = name === 'start' ? notes.ignored : restoring?.spare;
    const addJson = (value: unknown): string => batch.add('blob', Buffer.from(JSON.stringify(value)));
    const stored = {
      tree: top.id,
      notes: addJson(notes),
      inodes: name === 'start' ? addJson(inodes) : undefined,
      spare: sparePaths && (await saveSpare(root, batch, sparePaths)),
    };
    await batch.flush();
    this.#seen = top;
    if (filesRead >= WORTH_SAVING) await saveSeen(objects.folder, top);

    const differences = previous ? await compareTrees(objects, previous.tree, top.id, pace) : [];
    const changed = await lastChange(root, differences, previous?.takenAt ?? 0, pace);
    // A retry takes the same name again, and must not forget what the first attempt saw change.
    const carried = previous?.name === name ? previous.changedAt : null;
    const changedAt = Math.max(changed ?? 0, carried ?? 0) || null;
    const refs = await digestRefs(root, pace);
    const number = (previous?.number ?? 0) + 1;
    const commit = writeCommit(batch, { ...stored, name, number, takenAt, changedAt, refs }, previous);
    await batch.flush();
    pace.signal?.throwIfAborted();
    return name === null ? commit : nameCommit(objects, name, commit);
  }

  async #scan(
    root: RawPath,
    batch: Batch,
    start: Commit | undefined,
    followed: (Commit | undefined)[],
  ): Promise<Scanned> {
    const { objects } = this;
    const atStart = start && readNotes(objects, start);
    const finders = [...new Set(followed.map((commit) => commit?.tree))].map((tree) => entryFinder(objects, tree));
    const plan = {
      root,
      batch,
      tracked: this.#tracked,
      ours: this.ours.flatMap((path) => realPath(toRaw(path)) ?? []),
      excludes: atStart?.excludes ?? (await readExcludes(root)),
      ignoredAtStart: new Set(atStart?.ignored),
      isFollowed: (path: RawPath) => finders.some((find) => find(path)),
    };
    const scanned = await scanWorkspace(plan, this.#seen ?? loadSeen(objects.folder));
    // Had it vanished midway, the scan would hold only a part.
    findRoot(this.workspace);
    if (!scanned) throw new UserError(`The workspace ${this.workspace} cannot be read. Check its permissions.`);
    return scanned;
  }
}
