import type { ReadFile } from './files-at.js';
import type { Author, Timeline } from './timeline.js';

export interface Checkpoint {
  /** The commit in our own git directory. */
  commit: string;
  /** Equal for equal files. */
  tree: string;
  /** A digest of the workspace's own HEAD and refs; empty without a repository. */
  refs: string;
  /**
   * When a file last changed among those that differ from the checkpoint before, in epoch milliseconds with their
   * fraction. It is a change time, which `touch` cannot set back. Null when nothing differs.
   */
  changedAt: number | null;
  /** The files that changed last, latest first. Logs count neither here nor in `changedAt`, which is 0 if only they changed. */
  lastChanged?: ChangedFile[] | undefined;
}

export interface ChangedFile {
  path: string;
  at: number;
}

export interface FileChange {
  /** Relative to the workspace. */
  path: string;
  kind: 'added' | 'modified' | 'deleted';
  /** Lines; null for a binary file or one too large to keep. */
  added: number | null;
  removed: number | null;
}

export interface FilePatch {
  path: string;
  text: string;
  cut: boolean;
}

export interface FileNote {
  path: string;
  reason: string;
}

/** A version of a file that is no longer in the workspace. */
export interface Copy {
  id: string;
  path: string;
  replacedAt: number;
  replacedBy: Author | 'restore';
}

/** `undo` reverses the latest restore that still stands. */
export type RestoreRequest = ({ checkpoint: string } | { copy: string; file?: string } | { undo: true }) & {
  /** The checkpoints of all restores so far. Format 1 did not record what a restore left, which was such a checkpoint. */
  restoredTo?: readonly string[];
};

/** The paths whose conflicts the user has agreed to. With `nothing` the conflicts are only listed, even if there are none. */
export type Agreement = readonly string[] | 'all' | 'nothing';

/** Nothing was restored, because these files may hold work of the user's. */
export interface Conflicts {
  conflicts: FileNote[];
}

export interface Restored {
  /** What the files went back to: a checkpoint's name, or a copy. */
  checkpoint: string;
  /** The checkpoint that holds the files as they were just before. */
  undo: string;
  changes: FileChange[];
  /** What was left as it is, each with the reason. */
  kept: FileNote[];
  /** The workspace's HEAD or refs differ from what they were at that checkpoint, and were not restored. */
  refsMoved: boolean;
}

/** A checkpoint's name is `start`, `turn-3`, `end` or the like. Taking a name again moves it, except `start`. */
export interface Checkpoints {
  readonly folder: string;
  /** Who has the workspace, and who had it. */
  readonly timeline: Timeline;
  take(name: string): Promise<Checkpoint>;
  /** Names the files as they were last seen, without looking at the workspace, which may be gone. */
  nameLastScan(name: string): Promise<Checkpoint>;
  /** The workspace as it is now, with no name. It moves nothing, so it is safe beside a running worker. */
  peek(): Promise<Checkpoint>;
  /**
   * Records who has changed what, in memory. `hits` are absolute paths that are about to change or just have: the user's
   * ignored files among them are watched from now on. With `whole` false, only they are looked at.
   */
  scan(options?: { hits?: readonly string[]; whole?: boolean; by?: Author }): Promise<void>;
  /** Puts what the scans found on disk. */
  save(): Promise<void>;
  /** The tree of the latest scan. */
  scannedTree(): string;
  /** The size of the last whole scan, in files. Zero before this process's first. */
  scanWeight(): number;
  /** The files that someone other than the goal has changed since a commit, and the commit to ask from next time. */
  changesByOthers(since?: string): Promise<{ upTo: string; files: Map<string, Author> }>;
  /** The commit from which a diff to `to` shows only what the goal did since `from`. */
  withoutGoal(from: string, to: string): Promise<string>;
  /** The watched ignored files that the goal changed between two commits. */
  ignoredChanges(from: string, to: string): Promise<FileChange[]>;
  /** What the goal or a restore replaced, and neither the workspace nor its repository has. With `file`, all its earlier versions. */
  copies(file?: string): Promise<Copy[]>;
  isSaved(this: void, absolutePath: string): Promise<boolean>;
  find(name: string): Promise<Checkpoint | undefined>;
  /** Oldest first. */
  names(): Promise<string[]>;
  /** `from` and `to` are commits. `only` picks files by their paths. */
  changes(from: string, to: string, only?: (path: string) => boolean): Promise<FileChange[]>;
  /**
   * In flat memory, whatever the size of the change. `paths` narrows it and sets the order.
   * Files beyond `totalChars` come with no text, marked as cut.
   */
  patches(
    from: string,
    to: string,
    limits: { paths?: readonly string[]; perFileChars: number; totalChars: number },
  ): Promise<FilePatch[]>;
  /** The whole change, as `git apply` takes it, less the files that were too large to keep. */
  streamDiff(from: string, to: string, only?: (path: string) => boolean): AsyncIterable<Buffer>;
  filesAt(commit: string): ReadFile;
  existedAtStart(absolutePath: string): Promise<boolean>;
  restore(request: RestoreRequest, agreed?: Agreement): Promise<Restored | Conflicts>;
  /** Aborts the scans and diffs that are under way. A later call starts afresh. */
  close(options?: { save: boolean }): Promise<void>;
}
