import { UserError } from '../util/user-error.js';
import { findRoot, realPath } from './disk.js';
import { type RawPath, toRaw } from './raw-paths.js';
import { readExcludes } from './scan/ignore-rules.js';
import { type Scanned, scanWorkspace } from './scan/scan.js';
import { loadSeen, type SeenFolder, saveSeen } from './scan/seen.js';
import { Tracked } from './scan/tracked.js';
import type { Batch } from './git/batch.js';
import { type Commit, type Notes, readNotes } from './git/history.js';
import type { Objects } from './git/objects.js';
import { entryFinder, fileFinder } from './git/trees.js';

/** File statuses are saved once this many files have been read, since loading them is then cheaper than reading again. */
const WORTH_SAVING = 1000;
/** Storing this many bytes is counted like looking at one file. It also keeps a large file from being stored at every step. */
const BYTES_A_FILE = 100;

/** Scans the workspace again and again. All that it remembers between scans is checked against the disk before use. */
export class Scanner {
  /** The size of the last whole scan, in files looked at. Zero before the first. */
  weight = 0;
  readonly #tracked = new Tracked();
  #seen: SeenFolder | undefined;
  #atStart: { excludes: Notes['excludes']; ignored: Set<RawPath> } | undefined;
  #filesRead = 0;

  constructor(
    private readonly objects: Objects,
    private readonly workspace: string,
    private readonly ours: readonly string[],
  ) {}

  /**
   * No ignore rule can hide a file that one of the `followed` commits holds. The first of them is the start, and the
   * last is the latest, from which a scan of `only` some paths takes the rest.
   */
  async scan(batch: Batch, followed: Commit[], only?: readonly RawPath[]): Promise<Scanned> {
    const { objects, workspace } = this;
    const root = findRoot(workspace);
    const [start] = followed;
    if (start && !this.#atStart) {
      const { excludes, ignored } = readNotes(objects, start);
      this.#atStart = { excludes, ignored: new Set(ignored) };
    }
    const finders = [...new Set(followed.map(({ tree }) => tree))].map((tree) => entryFinder(objects, tree));
    const latest = followed.at(-1)?.tree;
    const findLatest = fileFinder(objects, latest);
    const setup = {
      root,
      batch,
      only,
      tracked: this.#tracked,
      ours: this.ours.flatMap((path) => realPath(toRaw(path)) ?? []),
      excludes: this.#atStart?.excludes ?? (await readExcludes(root)),
      ignoredAtStart: this.#atStart?.ignored ?? new Set<RawPath>(),
      isFollowed: (path: RawPath) => finders.some((find) => find(path)),
      latestId: (path: RawPath) => findLatest(path)?.id,
    };
    const isFromTree = only !== undefined && this.#seen?.id !== latest;
    const scanned = await scanWorkspace(setup, isFromTree ? latest : (this.#seen ?? (await loadSeen(objects.folder))));
    // Throws if the workspace vanished during the scan, which would then be incomplete.
    findRoot(workspace);
    if (!scanned) throw new UserError(`The workspace ${workspace} cannot be read. Check its permissions.`);
    if (!isFromTree) this.#seen = scanned.top;
    this.#filesRead += scanned.filesRead;
    const files = scanned.inodes.length + scanned.notes.ignored.length;
    if (!only) this.weight = files + (start ? scanned.bytesRead / BYTES_A_FILE : 0);
    return scanned;
  }

  /** Call it only once the scanned objects are on disk. */
  async saveStatuses(): Promise<void> {
    if (!this.#seen || this.#filesRead < WORTH_SAVING) return;
    this.#filesRead = 0;
    await saveSeen(this.objects.folder, this.#seen);
  }
}
