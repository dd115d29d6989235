import type { ContentBlockParam, Tool } from '@anthropic-ai/sdk/resources/messages';
import type { Outcome } from '../../workflows/state/after-report.js';
import type { Evaluation } from '../../workflows/state/evaluation.js';
import type { Approval, CheckResult, Criterion, Ending, RerunCause, RoleUsage } from '../../workflows/state/goal.js';
import type { Ruling } from '../../workflows/state/decision.js';
import type { Checkpoint } from '../checkpoint/types.js';
import type { Loaded } from '../sandbox/instructions/types.js';
import type { Action } from '../store/actions.js';

export type Role = 'work' | 'evaluator' | 'audit';

/** How a reply stopped, which says what to do with it. Only the first four kinds join the conversation. */
export type StopKind =
  'calls' | 'stop' | 'continue' | 'resend' | 'cut' | 'refused' | 'overflow' | 'garbled' | 'summary';

/** What is changed before a request is made again. */
export type Fallback =
  'shorten' | 'ask_again' | 'plain_json' | `drop_${'thinking' | 'cache' | 'effort' | 'tool_choice' | 'images'}`;

/** A part of a tool's result. */
export type ResultBlock = { type: 'text'; text: string } | ImageBlock;

export interface ImageBlock {
  type: 'image';
  /** The name of its file in the goal's `images` folder. */
  id: string;
  format: 'png' | 'jpeg';
  width: number;
  height: number;
  bytes: number;
}

export interface Ran {
  command: string;
  exitCode: number;
  timedOut: boolean;
  outside: boolean;
  /** Where the command left off. */
  cwd: string;
  /** Set if it, or a background process before it, was killed for passing this limit. */
  passedLimit?: 'memory' | 'tmp';
  /** Set if it was a call to this MCP server. Its exit code is then 1 for an error. */
  server?: string;
}

export interface Evidence {
  id: string;
  title: string;
  /** False when it is stale, or otherwise cannot prove an end state alone. */
  current: boolean;
  /** The head and tail of what the evaluator was shown, for the report. */
  excerpt: string;
  /** The number of the command whose result this is. */
  command?: number;
  /** It is the working model's closing message, in a goal that is a question. */
  isAnswer?: true;
}

/** A change to a test, or to what runs the tests. */
export interface TestChange {
  path: string;
  kind: 'deleted' | 'skipped' | 'thinned' | 'runner' | 'edited' | 'added';
  detail: string;
  /** Left to the evaluator to judge: a package script that no check runs, or a program that a check runs. */
  aside?: true;
}

export interface ProjectContext {
  instructions: string;
  loaded?: Loaded;
  /** The project's instructions without the user's own, shortened. */
  forAudit?: string;
  uncommitted: string;
}

export interface Criteria {
  /** The last action that they take into account. */
  action: number;
  criteria: Criterion[];
  mayDropTests: boolean;
  mayEditTests: boolean;
  /** Set when the condition cannot be proved as it stands. */
  question: string | null;
}

export type EntryBody =
  | { type: 'journal'; version: number }
  | { type: 'action'; action: Action }
  /** A command that makes the workspace ready has run. */
  | { type: 'setup'; command: string; exitCode: number; output: string }
  | { type: 'project_context'; context: ProjectContext }
  | { type: 'criteria'; criteria: Criteria }
  | { type: 'question'; id: string; question: string }
  /**
   * Begins a fresh conversation. `system`, `tools` and `text` are replayed as they stand, in any later version.
   * `topic` is what the evaluator is asked about, or the summary that the work goes on from.
   */
  | {
      type: 'conversation';
      role: Role;
      topic: string;
      system: string;
      tools: Tool[];
      text: string;
      evidence?: Evidence[];
      hasUpdates?: true;
    }
  /** `turn` opens a turn; with `hasUpdates`, it tells the model all that the user has said and done so far. */
  | {
      type: 'message';
      role: Role;
      text: string;
      turn?: number;
      afterInterval?: true;
      hasUpdates?: true;
      loaded?: Loaded;
    }
  /** Written before the request goes out. `estimate` is charged if nothing ever comes of it. */
  | { type: 'request'; role: Role; model: string; maxTokens: number; estimate: RoleUsage; cacheLife?: '5m' | '1h' }
  /** `content` is never redacted. If it holds a secret, `shown` is the version for people. */
  | {
      type: 'reply';
      role: Role;
      content: ContentBlockParam[];
      shown?: ContentBlockParam[];
      stop: StopKind;
      why: string;
      charge: RoleUsage;
    }
  /** `answered` means that the connection itself worked. */
  | { type: 'failure'; role: Role; why: string; answered?: true; charge: RoleUsage }
  | { type: 'fallback'; role: Role; fallback: Fallback; why: string }
  /** With `hasOldWording`, the scope cannot be compared with what the guard says now. */
  | { type: 'approval'; call: string; approval: Approval; hasOldWording?: true }
  /** Written before a call that has effects starts. `allowed` names an operation that was approved ahead. */
  | { type: 'call'; role: Role; id: string; tool: string; what: string; outside: boolean; allowed?: string }
  | {
      type: 'result';
      role: Role;
      id: string;
      content: ResultBlock[];
      isError: boolean;
      ran?: Ran;
      evidence?: Evidence;
      /** A digest of each file that the model knows as it now is, by absolute path. */
      saw?: Record<string, string>;
      hasUpdates?: true;
    }
  /** `paths` may be cut. `upTo` is a commit of the checkpoints. */
  | { type: 'users_changes'; upTo: string; paths: string[]; total: number }
  /** The goal has a new shell, as after a restart. */
  | { type: 'shell' }
  /** An MCP server was started, unless there is a `fault`. */
  | { type: 'mcp_start'; role: Role; server: string; fault?: string }
  | { type: 'branch'; name: string | null }
  | { type: 'branch_switched'; to: string | null }
  | { type: 'loop_end'; reason: string }
  | { type: 'turn_end'; turn: number; why: 'stopped' | 'step_limit' | 'budget'; summary?: string }
  | { type: 'checkpoint'; turn: number; checkpoint: Checkpoint }
  /** `trees` are the workspace's before and after it. They are left out if the user had to decide on it. */
  | { type: 'check'; baseline: boolean; result: CheckResult; output: string; trees?: [string, string] }
  /** These checks have passed, but must be run again. */
  | { type: 'rerun'; commands: string[]; cause: RerunCause }
  | { type: 'evaluation'; evaluation: Evaluation; ruling: Ruling; cited: Evidence[]; testChanges: TestChange[] }
  /** An activity has ended. The workflow reads this, and not what Temporal says that the activity returned. */
  | { type: 'outcome'; outcome: Outcome; downtimeMs?: number }
  /** Begins the journal of a `goal verify`, which goes on from the goal's own. */
  | { type: 'verify' }
  | { type: 'ended'; ending: Ending; downtimeMs?: number };

export type Entry = EntryBody & { at: number };

export type EntryOf<Type extends Entry['type']> = Extract<Entry, { type: Type }>;
