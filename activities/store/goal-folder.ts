import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { AnthropicConfig } from '@anthropic-ai/sdk/core/credentials';
import type { Approval, CheckResult, Goal, Usage } from '../../workflows/state/goal.js';
import type { State } from '../../workflows/state/status.js';
import type { FileChange } from '../checkpoint/types.js';
import type { Environment } from '../util/environment.js';
import { readJson, writeJson } from '../util/files.js';
import { attempt } from '../util/inspect.js';
import { usingDiskReserve } from './disk-reserve.js';
import { upgradeGoal } from './format-1.js';

/** Whoever started or last resumed the goal. It holds their secrets, and is deleted when the goal ends. */
export interface Caller {
  env: Environment;
  /** Their Anthropic profile, when they have no key. */
  profile?: AnthropicConfig;
  /** Their Claude Code, under `--agent claude`. */
  claude?: string;
}

/** What changes faster than the workflow hears of it. */
export interface Live {
  usage: Usage;
  /** Those of this turn that have run, while it is being judged. */
  checks?: CheckResult[];
  /** Why each MCP server that could not be started did not. */
  mcpFaults?: Record<string, string>;
  doing: { what: string; since: number } | null;
  /** Whole, where the workflow's copy may be cut. It is what `goal approve` shows and approves. */
  approval: Approval | null;
}

export interface FinalChanges {
  /** Null if the workspace could not be read. The list is cut; `total` is not. */
  changes: { total: number; files: FileChange[] } | null;
  outside: string[];
}

/** What a goal's worktree holds that is not its work, by the paths from the top, and what became of that work. */
interface WorktreeRecord {
  /** Ignored files of the user's checkout. */
  copied: string[];
  madeBySetup: string[];
  /** The tip of the branch when the goal last ended, or why its work is not all there. */
  commit?: string;
  problem?: string;
  /** When it was last committed as met. */
  metAt?: number;
}

/** How the latest run of the `--notify` command went. */
export interface LastNotice {
  at: number;
  /** `state` is what the user was to be told of, and `stderr` is the redacted end of it. */
  failure: { at: number; state: State; reason: string; stderr: string } | null;
}

export const FORMAT = 2;

const GOAL_ID = /^[0-9a-f]{6}[a-z0-9-]*$/;

export const isGoalId = (text: string): boolean => GOAL_ID.test(text);

/** A goal's private folder. `docs/architecture.md` lists its files, and who writes each. */
export class GoalFolder {
  readonly path: string;
  readonly journal: string;

  constructor(
    readonly home: string,
    readonly id: string,
  ) {
    // An id can come from Temporal, where anyone may choose one.
    if (!isGoalId(id)) throw new Error(`Not a goal's id: ${id}`);
    this.path = join(home, 'goals', id);
    this.journal = this.file('journal.jsonl');
  }

  static ids(home: string): string[] {
    const goals = join(home, 'goals');
    return existsSync(goals) ? readdirSync(goals).filter(isGoalId) : [];
  }

  /** It has been started or resumed, and has not ended since. */
  get isActive(): boolean {
    return existsSync(this.file('caller.json')) || existsSync(this.file('run.json'));
  }

  file(name: string): string {
    return join(this.path, name);
  }

  create(): void {
    mkdirSync(this.path, { recursive: true, mode: 0o700 });
  }

  /** A copy of the workflow's state, for those who show it. It may be a moment behind. */
  readPublished(): Goal | undefined {
    const stored = readJson<{ version: number; goal: Goal }>(this.file('state.json'));
    return stored?.version === 1 ? (upgradeGoal(stored.goal) as Goal) : stored?.goal;
  }

  /** Flushed, since a power cut must not leave a goal that cannot be shown or cleared. */
  publish(goal: Goal): void {
    usingDiskReserve(this.home, () => writeJson(this.file('state.json'), { version: FORMAT, goal }, { flush: true }));
  }

  /** It is not flushed, so a power cut can leave it empty. The worker writes it again. */
  readLive(): Live | undefined {
    return attempt(() => readJson(this.file('live.json')));
  }

  writeLive(live: Live): void {
    writeJson(this.file('live.json'), live);
  }

  readFinalChanges(): FinalChanges | undefined {
    return readJson(this.file('aftermath.json'));
  }

  writeFinalChanges(changes: FinalChanges): void {
    writeJson(this.file('aftermath.json'), changes, { flush: true });
  }

  readWorktree(): WorktreeRecord {
    return readJson(this.file('worktree.json')) ?? { copied: [], madeBySetup: [] };
  }

  updateWorktree(changes: Partial<WorktreeRecord>): void {
    writeJson(this.file('worktree.json'), { ...this.readWorktree(), ...changes }, { flush: true });
  }

  /** It is not flushed, so a power cut can leave it empty. */
  readLastNotice(): LastNotice | undefined {
    return attempt(() => readJson(this.file('notice.json')));
  }

  writeLastNotice(notice: LastNotice): void {
    writeJson(this.file('notice.json'), notice);
  }

  readCaller(): Caller | undefined {
    return readJson(this.file('caller.json'));
  }

  writeCaller(caller: Caller): void {
    writeJson(this.file('caller.json'), caller, { flush: true });
  }

  /** The one workflow run that may act for this goal. Format 1 stored the id alone. */
  readRun(): { id: string; format: number } | undefined {
    const run = readJson<string | { id: string; format: number }>(this.file('run.json'));
    return typeof run === 'string' ? { id: run, format: 1 } : run;
  }

  isNamedRun(id: string): boolean {
    const run = this.readRun();
    return run?.id === id && run.format === FORMAT;
  }

  writeRun(id: string): void {
    usingDiskReserve(this.home, () => writeJson(this.file('run.json'), { id, format: FORMAT }, { flush: true }));
  }

  revokeRun(): void {
    rmSync(this.file('run.json'), { force: true });
  }

  deactivate(): void {
    rmSync(this.file('caller.json'), { force: true });
    this.revokeRun();
  }
}
