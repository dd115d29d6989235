/** A rule from the user's config. `pattern` reads like an `--allow` pattern. */
export interface UserRule {
  pattern: string;
  reason: string;
}

export interface GuardContext {
  workspace: string;
  /** Set if the workspace is a worktree that was made for the goal. */
  ownBranch?: string | undefined;
  /** Where the command would start. */
  cwd: string;
  /** The user's home folder, for `~` and for knowing personal files. */
  userHome: string;
  /** The command asks to run outside the sandbox. */
  outside: boolean;
  allow: readonly string[];
  rules: readonly UserRule[];
  /** When the goal began, in epoch milliseconds: scripts and git settings that are older are trusted. */
  startedAt: number;
  /** Whether this absolute path was there at the start. An edit can give a user's file a new birth time. */
  existedAtStart(path: string): Promise<boolean>;
  /**
   * Whether the file at this absolute path holds work of the user's that git lacks: uncommitted changes from before the
   * goal, or anything that they have written there since. Without this, every change to a file of the user's is theirs.
   */
  hasUsersChanges?(path: string): Promise<boolean>;
  /** Whether what happened at this file time could be the user's doing: it is before the goal, or between its commands. */
  isUsersTime(time: number): boolean;
  /** Whether a checkpoint can hold the file at this absolute path, so that `goal restore` could bring it back. */
  isSaved(path: string): Promise<boolean>;
  /** The goal's latest commands, oldest first. They show which databases, containers and the like it made. */
  earlierCommands?: readonly { command: string; exitCode: number; output: string }[];
  /** The folder that $TMPDIR leads to, if not /tmp. */
  tmp?: string;
  /** Where this process finds a path that the command sees: the two differ for the private /tmp. */
  hostPath(path: string): string;
  /** Whether all at this absolute path is the goal's own scratch: its private /tmp or its package caches. */
  isScratch(path: string): boolean;
}

/**
 * `hits` are the absolute paths in the workspace, of files or whole folders, that the command would delete, move,
 * overwrite or append to, as far as the guard sees. Each exists now. The field is left out if there are none.
 */
export type GuardDecision =
  /** `operation` and `scope` are set when only the allow list lets it through. */
  | { decision: 'allow'; outside: boolean; operation?: string; scope?: string; hits?: string[] }
  | { decision: 'pause'; outside: boolean; category: string; operation: string; scope: string; hits?: string[] }
  /** The command is not run and the user is not asked. `message` tells the model what to do instead. */
  | { decision: 'refuse'; operation: string; message: string };
