import { setTimeout as sleep } from 'node:timers/promises';
import type { Outcome, Report, Task } from '../../workflows/contract.js';
import type { CallerSettings, GoalFolder } from '../home/goal-folder.js';
import { Mandate } from '../home/mandate.js';
import { DISK_FULL, isDiskFull } from '../home/reserve.js';
import { errorMessage } from '../system/files.js';
import { UserError } from '../system/user-error.js';
import { boundsOf } from './bounds.js';
import { checkBranch } from './branch.js';
import { interruptionOf } from './interruption.js';
import { LiveBoard } from './live-board.js';
import { openJournal } from './open-journal.js';
import { Session } from './session.js';

export type Activity = (session: Session, task: Task) => Promise<Outcome>;

const REST_AFTER_MS = 5000;
const MOST_FAULTS = 3;
const HOLDS: Outcome['kind'][] = ['needs_person', 'blocked', 'interrupted'];
const INTERRUPTED: Outcome = { kind: 'interrupted' };

/**
 * Runs one goal's activities, one at a time. Temporal may start an attempt while an older one still runs here, after
 * an outage or a sleep: the new attempt then adopts the old one's work, so nothing is killed and nothing runs twice.
 */
export class Runner {
  private session: Session | undefined;
  private callerKey = '';
  /** The move that was last asked for. It may still be queued behind the `current` one, which then gives way. */
  private latest: { move: string; report: Promise<Report> } | undefined;
  private current: { move: string; task: Task } | undefined;
  private readonly stopper = new AbortController();
  private readonly board: LiveBoard;
  private windingDown = false;
  private faults = 0;
  private restTimer: NodeJS.Timeout | undefined;

  constructor(readonly folder: GoalFolder) {
    this.board = new LiveBoard(folder);
  }

  perform(name: string, activity: Activity, task: Task): Promise<Report> {
    const move = `${task.run}/${task.move}/${name}`;
    if (this.latest?.move === move) return this.latest.report;
    const report = this.settled().then(() => this.attempt(move, activity, task));
    this.latest = { move, report };
    report.catch(() => {
      if (this.latest?.report === report) this.latest = undefined;
    });
    return report;
  }

  /** Lets the step under way finish, if it can in time, and starts no other. */
  async windDown(graceMs: number): Promise<void> {
    this.windingDown = true;
    await Promise.race([this.settled(), sleep(graceMs)]);
    await this.stop();
  }

  /** Resolves once the goal's request and processes are gone. The caller closes the session that it gets. */
  async stop(): Promise<Session | undefined> {
    this.stopper.abort();
    clearTimeout(this.restTimer);
    await Promise.allSettled([this.session?.stop(), this.settled()]);
    await this.session?.stop();
    this.board.flush();
    return this.session;
  }

  private async settled(): Promise<void> {
    await this.latest?.report.catch(() => undefined);
  }

  private async attempt(move: string, activity: Activity, task: Task): Promise<Report> {
    clearTimeout(this.restTimer);
    this.current = { move, task };
    const outcome = await this.outcomeOf(move, activity, task).catch((error: unknown) => this.outcomeOfFault(error));
    const memory = this.session?.memory;
    this.session?.doing(null);
    // A status that calls for a person must find the approval already there.
    if (outcome.kind === 'needs_person') this.board.flush();
    this.restTimer = setTimeout(() => void this.session?.shell.rest(), REST_AFTER_MS).unref();
    const recorded = memory?.outcome?.move === move ? memory.outcome.grantsRead : undefined;
    return { outcome, usage: memory?.ledger.usage, grantsRead: recorded ?? this.grantCount() };
  }

  private async outcomeOf(move: string, activity: Activity, task: Task): Promise<Outcome> {
    this.stopper.signal.throwIfAborted();
    const session = await this.openSession();
    const { journal, memory } = session;
    if (memory.outcome?.move === move) return memory.outcome.outcome;
    journal.chargeLostRequest();
    const outcome = session.interruption() ?? (await this.inSharedWorkspace(session, activity, task));
    journal.append({ type: 'outcome', move, outcome, grantsRead: memory.grantsRead });
    await journal.flush();
    this.faults = 0;
    return memory.outcome?.outcome ?? outcome;
  }

  private async inSharedWorkspace(session: Session, activity: Activity, task: Task): Promise<Outcome> {
    const { memory, shared } = session;
    // Whatever ends a hold is a grant.
    await shared.catchUp({ afterHold: memory.grantsRead > (memory.outcome?.grantsRead ?? 0) });
    const outcome = await activity(session, task);
    // The turn's own checkpoint is under way. If this one cannot be taken, the next activity meets the cause.
    if (outcome.kind !== 'turn_ended')
      await shared.leave({ forHold: HOLDS.includes(outcome.kind) }).catch(() => undefined);
    return outcome;
  }

  /** A fault that may pass is thrown, and Temporal tries again. */
  private outcomeOfFault(error: unknown): Outcome {
    if (this.stopper.signal.aborted) return INTERRUPTED;
    const message = this.session?.redact(errorMessage(error)) ?? errorMessage(error);
    if (error instanceof UserError) return { kind: 'blocked', reason: message };
    if (isDiskFull(error) || /no space left on device/i.test(message)) return { kind: 'blocked', reason: DISK_FULL };
    if (++this.faults < MOST_FAULTS) throw new Error(message);
    this.faults = 0;
    return { kind: 'blocked', reason: `The same step keeps failing: ${message}. \`goal resume\` tries it again.` };
  }

  private grantCount(): number {
    return new Mandate(this.folder).grants.length;
  }

  /** A `resume` from another shell brings another key or PATH, and with them a new session. */
  private async openSession(): Promise<Session> {
    const caller = this.folder.readCaller();
    if (!caller) throw new UserError("The goal's key and environment are gone. `goal resume` gives it yours.");
    const callerKey = keyOf(caller);
    if (this.session && callerKey === this.callerKey) return this.session;
    await this.session?.close();
    this.session = undefined;
    const mandate = new Mandate(this.folder);
    const journal = await openJournal(this.folder);
    this.callerKey = callerKey;
    const bounds = boundsOf(this.folder, mandate.terms, caller.env);
    this.session = new Session(this.folder, mandate, journal, bounds, caller, {
      signal: this.stopper.signal,
      interruption: (session) => this.interruption(session),
      show: (live) => this.board.show(live),
    });
    this.session.shared.takeOver();
    return this.session;
  }

  private interruption(session: Session): Outcome | undefined {
    if (!this.current || this.windingDown || this.current.move !== this.latest?.move) return INTERRUPTED;
    return interruptionOf(session, this.current.task) ?? checkBranch(session);
  }
}

/** Leaves out what differs from one command to the next in the same shell. */
function keyOf({ env, profile }: CallerSettings): string {
  const { PWD: _pwd, OLDPWD: _oldPwd, SHLVL: _level, _: _last, ...lasting } = env;
  return JSON.stringify([lasting, profile]);
}
