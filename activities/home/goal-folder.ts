import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { AnthropicConfig } from '@anthropic-ai/sdk/core/credentials';
import type { Approval, Goal, Usage } from '../../workflows/goal.js';
import type { FileChange } from '../checkpoint/types.js';
import { KnownSecrets } from '../secrets/known-secrets.js';
import type { Redact } from '../secrets/redact.js';
import { redactTyped } from '../secrets/typed.js';
import { readJson, writeJson } from '../system/files.js';
import { attempt } from '../system/inspect.js';
import { readGrants } from './grants.js';
import type { Environment } from './home.js';
import { usingReserve } from './reserve.js';
import { redactor } from './secrets.js';

/** Whoever started or last resumed the goal. It holds their secrets, and is deleted when the goal ends. */
export interface CallerSettings {
  env: Environment;
  /** Their Anthropic profile, when they have no key. */
  profile?: AnthropicConfig;
}

/** What changes faster than the workflow hears of it. */
export interface Live {
  usage: Usage;
  doing: { what: string; since: number } | null;
  /** Whole, where the workflow's copy may be cut. It is what `goal approve` shows and approves. */
  approval: Approval | null;
}

export interface Aftermath {
  /** Null if the workspace could not be read. The list is cut; `total` is not. */
  changes: { total: number; files: FileChange[] } | null;
  outside: string[];
}

const GOAL_ID = /^[0-9a-f]{6}[a-z0-9-]*$/;

export const isGoalId = (text: string): boolean => GOAL_ID.test(text);

/** A goal's private folder: its bulk, its secrets and its authority. */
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

  file(name: string): string {
    return join(this.path, name);
  }

  create(): void {
    mkdirSync(this.path, { recursive: true, mode: 0o700 });
  }

  readGoal(): Goal | undefined {
    return readJson<{ goal: Goal }>(this.file('state.json'))?.goal;
  }

  /** Flushed, since a power cut must not leave a goal with no counters. */
  writeGoal(goal: Goal): void {
    usingReserve(this.home, () => writeJson(this.file('state.json'), { version: 1, goal }, { flush: true }));
  }

  /** Not flushed, so a power cut can leave it empty. The worker writes it again. */
  readLive(): Live | undefined {
    try {
      return readJson(this.file('live.json'));
    } catch {
      return undefined;
    }
  }

  writeLive(live: Live): void {
    writeJson(this.file('live.json'), live);
  }

  readAftermath(): Aftermath | undefined {
    return readJson(this.file('aftermath.json'));
  }

  writeAftermath(aftermath: Aftermath): void {
    writeJson(this.file('aftermath.json'), aftermath, { flush: true });
  }

  readCaller(): CallerSettings | undefined {
    return readJson(this.file('caller.json'));
  }

  /** Hides the secrets of the workspace's env files, of the user's commands, and of the caller until the goal ends. */
  redactor(env = this.readCaller()?.env ?? {}): Redact {
    const start = attempt(() => readGrants(this.path, 0))?.[0];
    if (start?.kind !== 'start') return redactor(env);
    const secrets = new KnownSecrets(env, start.terms.workspace);
    let grantsRead = 0;
    return (text) => {
      // An amendment can bring a new check at any time.
      for (const grant of attempt(() => readGrants(this.path, grantsRead)) ?? []) {
        const settings = grant.kind === 'start' ? grant.terms : 'changes' in grant ? grant.changes : {};
        const { checks = [], allow = [], notify } = settings;
        for (const command of [...checks, ...allow, notify ?? '']) secrets.addTyped(command);
        grantsRead = grant.number;
      }
      return secrets.redact(text);
    };
  }

  /** For people and Temporal. It also hides whatever stands where a command line takes a secret. */
  strictRedactor(): Redact {
    const redact = this.redactor();
    return (text) => redactTyped(redact(text));
  }

  writeCaller(caller: CallerSettings): void {
    writeJson(this.file('caller.json'), caller, { flush: true });
  }

  /** The id of the one workflow run that may act for this goal. */
  readRun(): string | undefined {
    return readJson(this.file('run.json'));
  }

  writeRun(run: string): void {
    usingReserve(this.home, () => writeJson(this.file('run.json'), run, { flush: true }));
  }

  revokeRun(): void {
    rmSync(this.file('run.json'), { force: true });
  }

  /** The secrets go first: once the ending can be read, a `resume` may bring new ones. */
  end(goal: Goal): void {
    rmSync(this.file('caller.json'), { force: true });
    this.writeGoal(goal);
    this.revokeRun();
  }
}
