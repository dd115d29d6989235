import type { ContentBlockParam, Tool } from '@anthropic-ai/sdk/resources/messages';
import type { Outcome } from '../../workflows/contract.js';
import type { Evaluation } from '../../workflows/evaluation.js';
import type { Approval, CheckResult, Criterion, Ending, Tally } from '../../workflows/goal.js';
import type { Ruling } from '../../workflows/judge.js';
import type { Checkpoint } from '../checkpoint/types.js';
import type { Grant } from '../home/grants.js';
import type { TestChange } from '../tampering/test-changes.js';

export const JOURNAL_VERSION = 1;

export type Role = 'work' | 'evaluator';

/** What is to become of a reply. Only the first four join the conversation. */
export type Fate = 'calls' | 'stop' | 'continue' | 'resend' | 'cut' | 'refused' | 'overflow' | 'garbled' | 'summary';

/** What is changed before a request is made again. */
export type Mend = 'shorten' | 'ask_again' | 'plain_json' | `drop_${'thinking' | 'cache' | 'effort' | 'tool_choice'}`;

export interface Ran {
  command: string;
  exitCode: number;
  timedOut: boolean;
  outside: boolean;
  /** Where the command left off. */
  cwd: string;
}

export interface Exhibit {
  id: string;
  title: string;
  /** False when it is stale, or otherwise cannot prove an end state alone. */
  current: boolean;
  /** The head and tail of what the evaluator was shown, for the report. */
  excerpt: string;
  /** The number of the command whose result this is. */
  command?: number;
}

export interface Survey {
  instructions: string;
  uncommitted: string;
}

export interface Criteria {
  /** The last grant that they take into account. */
  grant: number;
  criteria: Criterion[];
  mayDropTests: boolean;
  mayEditTests: boolean;
  /** Set when the condition cannot be proved as it stands. */
  question: string | null;
}

export type EntryBody =
  | { type: 'journal'; version: number }
  | { type: 'grant'; grant: Grant }
  | { type: 'survey'; survey: Survey }
  | { type: 'criteria'; criteria: Criteria }
  | { type: 'question'; id: string; question: string }
  /**
   * Begins a fresh conversation. `system`, `tools` and `text` are replayed as they stand, in any later version.
   * `topic` is what the evaluator is asked about, or the summary that the work goes on from.
   */
  | {
      type: 'thread';
      role: Role;
      topic: string;
      system: string;
      tools: Tool[];
      text: string;
      exhibits?: Exhibit[];
      briefs?: true;
    }
  /** `turn` opens a turn; `briefs` carries all that the user has said and amended so far. */
  | { type: 'message'; role: Role; text: string; turn?: number; afterInterval?: true; briefs?: true }
  /** Written before the request goes out. `estimate` is charged if nothing ever comes of it. */
  | { type: 'request'; role: Role; model: string; maxTokens: number; estimate: Tally }
  /** `content` is never redacted. If it holds a secret, `shown` is the version for people. */
  | {
      type: 'reply';
      role: Role;
      content: ContentBlockParam[];
      shown?: ContentBlockParam[];
      fate: Fate;
      why: string;
      charge: Tally;
    }
  | { type: 'failure'; role: Role; why: string; charge: Tally }
  | { type: 'mend'; role: Role; mend: Mend; why: string }
  | { type: 'approval'; call: string; approval: Approval }
  /** Written before a call that has effects starts. `allowed` names an operation that was approved ahead. */
  | { type: 'call'; id: string; tool: string; what: string; outside: boolean; allowed?: string }
  | {
      type: 'result';
      role: Role;
      id: string;
      text: string;
      isError: boolean;
      ran?: Ran;
      exhibit?: Exhibit;
      /** A digest of each file that the model knows as it now is, by absolute path. */
      saw?: Record<string, string>;
      briefs?: true;
    }
  /** `paths` may be cut. `upTo` is a commit of the checkpoints. */
  | { type: 'users_changes'; upTo: string; paths: string[]; total: number }
  | { type: 'branch'; name: string | null }
  | { type: 'branch_switched'; to: string | null }
  | { type: 'loop_end'; reason: string }
  | { type: 'turn_end'; turn: number; why: 'stopped' | 'step_limit' | 'budget' }
  | { type: 'checkpoint'; turn: number; checkpoint: Checkpoint }
  | { type: 'check'; baseline: boolean; result: CheckResult; output: string }
  | { type: 'evaluation'; evaluation: Evaluation; ruling: Ruling; cited: Exhibit[]; testChanges: TestChange[] }
  /** An activity's answer, kept in case Temporal never heard it. */
  | { type: 'outcome'; move: string; outcome: Outcome; grantsRead: number }
  | { type: 'ended'; ending: Ending };

export type Entry = EntryBody & { at: number };

export type EntryOf<Type extends Entry['type']> = Extract<Entry, { type: Type }>;
