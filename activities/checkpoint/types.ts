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

export interface Restored {
  /** The name of the checkpoint that holds the files as they were just before. */
  undo: string;
  changes: FileChange[];
  /** What was left as it is, each with the reason. */
  kept: { path: string; reason: string }[];
  /** The workspace's HEAD or refs differ from what they were at that checkpoint, and were left so. */
  refsMoved: boolean;
}

/** A checkpoint's name is `start`, `turn-3`, `end` or the like. Taking a name again moves it, except `start`. */
export interface Checkpoints {
  take(name: string): Promise<Checkpoint>;
  /** The workspace as it is now, with no name. It moves nothing, so it is safe beside a running worker. */
  peek(): Promise<Checkpoint>;
  find(name: string): Promise<Checkpoint | undefined>;
  /** Oldest first. */
  names(): Promise<string[]>;
  /** `from` and `to` are commits. */
  changes(from: string, to: string): Promise<FileChange[]>;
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
  streamDiff(from: string, to: string): AsyncIterable<Buffer>;
  /** A file's text at a commit; undefined if it is absent, binary or over 1 MB. */
  read(commit: string, path: string): Promise<string | undefined>;
  existedAtStart(absolutePath: string): Promise<boolean>;
  restore(name: string): Promise<Restored>;
  /** Ends what is under way and any helper process. A later call starts afresh. */
  close(): Promise<void>;
}
