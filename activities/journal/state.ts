import type { Goal, Usage } from '../../workflows/state/goal.js';
import { type Action, redefines } from '../store/actions.js';
import { needsSetup } from '../store/settings.js';
import { BranchLog } from './branch-log.js';
import { CommandLog } from './command-log.js';
import { Conversation } from './conversation.js';
import type { Criteria, Entry, EntryOf, ProjectContext, Role } from './entries.js';
import { EvaluationLog } from './evaluation-log.js';
import { GoalLog } from './goal-log.js';
import { InstructionsLog } from './instructions-log.js';
import { ProgressLog } from './progress-log.js';
import { ProviderLog } from './provider-log.js';
import { JournalReader } from './read.js';
import { TurnLog } from './turn-log.js';
import { UsageLog } from './usage-log.js';
import { UsersChanges } from './users-changes.js';

/** Something that the user said with `goal say`. */
export interface Remark {
  text: string;
  /** The question that was open when the user spoke. */
  answers?: string;
}

/** What a journal adds up to. Its size depends on the conversation under way, not on the length of the goal. */
export class JournalState {
  readonly goalLog: GoalLog;
  readonly usageLog = new UsageLog();
  readonly turn = new TurnLog();
  readonly evaluation = new EvaluationLog();
  readonly commands = new CommandLog();
  readonly progress = new ProgressLog();
  readonly instructions = new InstructionsLog();
  readonly branch = new BranchLog();
  readonly usersChanges = new UsersChanges();
  readonly provider = { work: new ProviderLog(), evaluator: new ProviderLog(), audit: new ProviderLog() };
  readonly conversations: Partial<Record<Role, Conversation>> = {};
  /** A digest of each file as the model last saw it. */
  readonly seen = new Map<string, string>();
  readonly remarks: Remark[] = [];
  /** Actions that the working model has not been told of. */
  untold: Action[] = [];
  /** The last few operations that the user denied. */
  denied: Extract<Action, { kind: 'deny' }>[] = [];
  context: ProjectContext | undefined;
  criteria: Criteria | undefined;
  /** The set-up has passed, and neither it nor the worktree is new since. */
  isSetUp = false;
  /** The question that has no answer yet. */
  question: EntryOf<'question'> | undefined;
  readonly answered = new Set<string>();
  /** When the last activity ended, unless a call has begun since. */
  idleSince: number | undefined;

  constructor(id = '') {
    this.goalLog = new GoalLog(id);
  }

  /** For reading only. A `Journal` keeps its own state current. */
  static async of(journalPath: string, id?: string): Promise<JournalState> {
    const state = new JournalState(id);
    await state.read(new JournalReader(journalPath));
    return state;
  }

  /** Only for a journal that has the goal's first action, as it does in any activity. */
  get goal(): Goal {
    if (!this.goalLog.goal) throw new Error('The journal does not have the start of the goal.');
    return this.goalLog.goal;
  }

  get actionsRead(): number {
    return this.goalLog.goal?.actionsRead ?? 0;
  }

  get usage(): Usage {
    return this.usageLog.usage;
  }

  async read(reader: JournalReader): Promise<void> {
    for await (const entry of reader.entries()) {
      try {
        this.take(entry);
      } catch {
        throw reader.damaged();
      }
    }
  }

  take(entry: Entry): void {
    // Read first, since an ending makes the log forget them.
    const results = entry.type === 'ended' ? this.evaluation.results : undefined;
    for (const log of [this.usageLog, this.turn, this.evaluation, this.progress, this.branch, this.usersChanges])
      log.take(entry);
    this.instructions.take(entry);
    this.goalLog.take(entry, this.usage, results);
    this.commands.take(entry, this.turn.number);
    if ('role' in entry) {
      this.provider[entry.role].take(entry, this.conversations[entry.role]);
      if (entry.type === 'conversation') this.conversations[entry.role] = new Conversation(entry);
      else this.conversations[entry.role]?.take(entry);
    }
    if ('hasUpdates' in entry) this.untold = [];
    if (entry.type === 'action') this.noteForModels(entry.action);
    if (entry.type === 'project_context') this.context = entry.context;
    if (entry.type === 'setup') this.isSetUp = entry.exitCode === 0;
    if (entry.type === 'action' && 'changes' in entry.action && needsSetup(entry.action.changes)) this.isSetUp = false;
    if (entry.type === 'criteria') this.criteria = entry.criteria;
    if (entry.type === 'question') this.question = entry;
    if (entry.type === 'result') this.takeResult(entry);
    if (entry.type === 'outcome') this.idleSince = entry.at;
    if (entry.type === 'call') this.idleSince = undefined;
  }

  private takeResult({ id, saw = {} }: EntryOf<'result'>): void {
    if (id === this.question?.id) this.question = undefined;
    for (const [path, digest] of Object.entries(saw)) this.seen.set(path, digest);
  }

  private noteForModels(action: Action): void {
    const changes = 'changes' in action ? action.changes : {};
    const isRedefined = redefines(changes);
    if (isRedefined || changes.unattended !== undefined || action.kind === 'say' || action.kind === 'restore')
      this.untold.push(action);
    if (action.kind === 'deny') this.denied = [...this.denied, action].slice(-5);
    if (action.kind === 'say') {
      this.remarks.push({ text: action.text, answers: this.question?.question });
      if (this.question) this.answered.add(this.question.id);
      if (this.goal.ending && this.goal.stage === 'work') this.turn.reopen();
    }
    if (isRedefined || action.kind === 'say') this.question = undefined;
    if (action.kind === 'say' || action.kind === 'resume') {
      for (const part of [...Object.values(this.conversations), ...Object.values(this.provider)]) part.resetFailures();
    }
  }
}
