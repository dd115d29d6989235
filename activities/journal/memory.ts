import { type Grant, redefinesDone } from '../home/grants.js';
import { BranchLog } from './branch-log.js';
import { CommandLog } from './command-log.js';
import type { Criteria, Entry, EntryOf, Role, Survey } from './entries.js';
import { Ledger } from './ledger.js';
import { Novelty } from './novelty.js';
import { ProviderLog } from './provider-log.js';
import { JournalReader } from './read.js';
import { RoundLog } from './round-log.js';
import { Thread } from './thread.js';
import { TurnLog } from './turn-log.js';
import { UsersChanges } from './users-changes.js';

export interface Remark {
  text: string;
  /** The question that was open when the user spoke. */
  answers?: string;
}

/** What a journal adds up to. Its size depends on the conversation under way, not on the length of the goal. */
export class Memory {
  readonly ledger = new Ledger();
  readonly turn = new TurnLog();
  readonly round = new RoundLog();
  readonly commands = new CommandLog();
  readonly novelty = new Novelty();
  readonly branch = new BranchLog();
  readonly usersChanges = new UsersChanges();
  /** A digest of each file as the model last saw it. */
  readonly seen = new Map<string, string>();
  readonly provider = { work: new ProviderLog(), evaluator: new ProviderLog() };
  readonly threads: Partial<Record<Role, Thread>> = {};
  readonly remarks: Remark[] = [];
  /** Grants that the working model has not been told of. */
  unheard: Grant[] = [];
  grantsRead = 0;
  survey: Survey | undefined;
  criteria: Criteria | undefined;
  /** Unanswered. */
  question: EntryOf<'question'> | undefined;
  readonly answered = new Set<string>();
  outcome: EntryOf<'outcome'> | undefined;
  /** When the last activity ended, unless a call has begun since. */
  idleSince: number | undefined;

  /** For reading only. A `Journal` keeps its own memory current. */
  static async of(journalPath: string): Promise<Memory> {
    const memory = new Memory();
    await memory.recall(new JournalReader(journalPath));
    return memory;
  }

  /** Returns the length of the journal's whole lines. */
  async recall(reader: JournalReader): Promise<number> {
    for await (const entry of reader.entries()) {
      try {
        this.take(entry);
      } catch {
        throw reader.damaged();
      }
    }
    return reader.offset;
  }

  take(entry: Entry): void {
    this.ledger.take(entry);
    this.turn.take(entry);
    this.round.take(entry);
    this.commands.take(entry, this.turn.number);
    this.novelty.take(entry);
    this.branch.take(entry);
    this.usersChanges.take(entry);
    if ('role' in entry) {
      this.provider[entry.role].take(entry, this.threads[entry.role]);
      if (entry.type === 'thread') this.threads[entry.role] = new Thread(entry);
      else this.threads[entry.role]?.take(entry);
    }
    if ('briefs' in entry) this.unheard = [];
    if (entry.type === 'grant') this.takeGrant(entry.grant);
    if (entry.type === 'survey') this.survey = entry.survey;
    if (entry.type === 'criteria') this.criteria = entry.criteria;
    if (entry.type === 'question') this.question = entry;
    if (entry.type === 'result' && entry.id === this.question?.id) this.question = undefined;
    if (entry.type === 'result')
      for (const [path, digest] of Object.entries(entry.saw ?? {})) this.seen.set(path, digest);
    if (entry.type === 'outcome') [this.outcome, this.idleSince] = [entry, entry.at];
    if (entry.type === 'call') this.idleSince = undefined;
  }

  private takeGrant(grant: Grant): void {
    this.grantsRead = grant.number;
    const redefines = redefinesDone(grant);
    if (redefines || grant.kind === 'say' || grant.kind === 'restore') this.unheard.push(grant);
    if (grant.kind === 'say') {
      this.remarks.push({ text: grant.text, answers: this.question?.question });
      if (this.question) this.answered.add(this.question.id);
    }
    if (redefines || grant.kind === 'say') this.question = undefined;
    if (grant.kind === 'say' || grant.kind === 'resume') {
      for (const part of [...Object.values(this.threads), ...Object.values(this.provider)]) part.forgive();
    }
  }
}
