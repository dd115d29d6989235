import type { Readable, Writable } from 'node:stream';
import type { Environment } from '../../util/environment.js';

/** What a goal's commands and file tools may reach. Paths are absolute and real. */
export interface SandboxPolicy {
  /** `goal`'s state folder: hidden from commands, and the place of the package caches and of an installed `bwrap`. */
  home: string;
  /** A folder inside `home` for this shell alone: its private /tmp and its spilled output. It outlives the shell. */
  folder: string;
  workspace: string;
  /** Set if the workspace is a worktree that was made from this checkout, which is then hidden. */
  checkout?: string | undefined;
  /** Where the user stood. */
  cwd: string;
  /** The user's whole environment, secrets included. */
  env: Environment;
  /** Names of secret variables to let in all the same. The model key is never one. */
  passEnv: readonly string[];
  read: readonly string[];
  write: readonly string[];
  network: boolean;
  sandbox: boolean;
  /** In bytes. Null is no limit. Left out, each has its default. */
  maxMemory?: number | null;
  maxTmp?: number | null;
}

export type Limit = 'memory' | 'tmp';

export interface Command {
  command: string;
  /** A check or the set-up never runs from a launcher that the model could have altered. */
  by: 'model' | 'check' | 'setup';
  /** Where it starts. The shell keeps no directory: the caller carries `CommandResult.cwd` forward. */
  cwd: string;
  /** Run unconfined, with the user's credentials and secret variables, less the model key. */
  outside: boolean;
  timeoutMs: number;
  /** Aborting kills the command's processes at once, and rejects with the signal's reason. */
  signal: AbortSignal;
}

export interface CommandResult {
  /** 128 + N after death by signal N. */
  exitCode: number;
  timedOut: boolean;
  durationMs: number;
  /** Both streams, redacted and well formed. If cut: head and tail, around a line that says how much and where it is. */
  output: string;
  /** The spilled output, at the path by which commands and file tools read it. They cannot alter it. */
  spill?: string;
  /** When the output looks like a sandbox denial: what was denied, and what the model or the user can do. */
  denial?: string;
  /** The limit for which the command was killed, or else one that was passed since the last. The output says so too. */
  passedLimit?: Limit;
  /** Where the command left off. */
  cwd: string;
}

export interface Program {
  argv: Argv;
  /** On top of what commands get. */
  env: Record<string, string>;
  cwd: string;
}

/** A program in the sandbox whose input and output are the worker's. */
export interface Piped {
  stdin: Writable;
  stdout: Readable;
  /** The end of its stderr, not redacted. */
  errors(): string;
  /** True once a file that the sandbox guards has changed, so that it must be started again. */
  isOutdated(): Promise<boolean>;
  stop(): Promise<void>;
}

export interface Shell {
  /** Where this process finds a path that commands see, and whether it is the goal's own scratch. */
  layout: { tmp: string; hostPath(this: void, path: string): string; isScratch(this: void, path: string): boolean };
  /** Rejects with a `UserError` when the sandbox cannot start or the workspace is gone. */
  run(command: Command): Promise<CommandResult>;
  /**
   * Starts a program in a sandbox of its own, which shares the files and the network of the commands. They cannot see
   * it, and it is not among their background processes. In a view it runs beside them, until the shell closes.
   */
  pipe(program: Program): Promise<Piped>;
  /** Redacts and cuts a text as it does a command's output. */
  present(text: string): string;
  /** Starts the sandbox in the background. A failure is left for the first command to report. */
  warm(): void;
  /** Whether a process that an earlier command started is still running. */
  hasBackground(): Promise<boolean>;
  /** When the oldest process that a command of the model's left running was started, in epoch ms; undefined if there is none. */
  backgroundSince(): Promise<number | undefined>;
  /** Ends those processes, and resolves once they are gone. The next command works as usual. */
  stopBackground(): Promise<void>;
  /** Gives up the sandbox unless something still runs in it. The next command starts it again. */
  rest(): Promise<void>;
  /** Resolves once every process of the goal is gone. */
  close(): Promise<void>;
}

/** How commands see a path and all below it, down to the next mount. */
export interface Mount {
  path: string;
  /** A `link` is a symlink to `source`, put back where the folder around it is hidden. */
  access: 'write' | 'read' | 'hidden' | 'link';
  /** Where the content really is, if not at `path`. */
  source?: string;
  /** `scratch` is the goal's to lose. `settings` is a copy without tokens. `git` could make git run a program. */
  role?: 'scratch' | 'settings' | 'git' | 'credentials' | 'socket' | 'state' | 'checkout';
  /** Set if commands see a throwaway view here, and not the folder itself. */
  view?: WorkspaceView;
}

/** A stand-in for the workspace that takes all writes. Commands see it at `path`. */
export type WorkspaceView =
  { kind: 'overlay'; path: string; upper: string; work: string } | { kind: 'copy'; path: string; copy: string };

/** A program with its arguments. */
export type Argv = readonly [string, ...string[]];
