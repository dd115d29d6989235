import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Outcome, Report } from '../../workflows/state/after-report.js';
import type { Goal } from '../../workflows/state/goal.js';
import type { ActivityName } from '../../workflows/state/next-move.js';
import type { Admission } from '../../workflows/state/queue.js';
import { oneLine } from '../../workflows/words.js';
import type { Journal } from '../journal/journal.js';
import type { Redact } from '../sandbox/secrets/redact.js';
import { type Action, readActions, settingsAfter } from '../store/actions.js';
import { DISK_FULL, isDiskFull } from '../store/disk-reserve.js';
import { downtimeOf } from '../store/downtime.js';
import type { Caller, GoalFolder } from '../store/goal-folder.js';
import { redactorFor, strictly } from '../store/redactors.js';
import { sandboxPolicyOf } from '../store/sandbox-policy.js';
import { ACCESS } from '../store/settings.js';
import { errorMessage } from '../util/files.js';
import { UserError } from '../util/user-error.js';
import { attemptActivity, INTERRUPTED } from './attempt.js';
import { CrashWatch } from './crash-watch.js';
import { LiveStatus } from './live-status.js';
import { openJournal } from './open-journal.js';
import { Resources } from './resources.js';

const REST_AFTER_MS = 5000;
const PARKS: Outcome['kind'][] = ['needs_person', 'sleep', 'blocked'];
const MAX_FAULTS = 3;

/**
 * Runs one goal's activities, one at a time. Temporal may start an attempt while an older one still runs here, after
 * an outage or a sleep. The new attempt then waits for the old one's work, so nothing is killed and nothing runs twice.
 */
export class Runner {
  /** A step of the goal's may be running. */
  isWorking = false;
  private opening: Promise<Journal> | undefined;
  private resources: Resources | undefined;
  private readonly actions: Action[] = [];
  private redactor: Redact;
  private running: Promise<void> | undefined;
  private closing: Promise<unknown> | undefined;
  private flushed: Promise<void> | undefined;
  private last: { move: number; report: Report | undefined } | undefined;
  private readonly stopper = new AbortController();
  private readonly live: LiveStatus;
  private readonly crashWatch: CrashWatch;
  private isWindingDown = false;
  private faults = 0;
  private restTimer: NodeJS.Timeout | undefined;

  constructor(
    readonly folder: GoalFolder,
    private readonly admit: (folder: GoalFolder) => Promise<Admission>,
  ) {
    this.live = new LiveStatus(folder);
    this.crashWatch = new CrashWatch(folder);
    this.redactor = redactorFor(folder);
  }

  readonly redact: Redact = (text) => this.redactor(text);

  /** A journal that cannot be opened is tried again the next time, since the user may have put it back. */
  journal(): Promise<Journal> {
    this.opening ??= openJournal(this.folder, this.redact).catch((error: unknown) => {
      this.opening = undefined;
      throw error;
    });
    return this.opening;
  }

  /** The goal as its journal adds it up. Undefined if the journal cannot be read. */
  async goal(): Promise<Goal | undefined> {
    try {
      const journal = await this.journal();
      if (journal.state.actionsRead === 0) journal.recordActions(readActions(this.folder.path).slice(0, 1));
      return journal.state.goal;
    } catch {
      return undefined;
    }
  }

  perform(activity: ActivityName, move: number): Promise<void> {
    if (this.running) return this.running;
    this.isWorking = activity !== 'admit';
    this.running = this.makeMove(activity, move).finally(() => ([this.running, this.isWorking] = [undefined, false]));
    return this.running;
  }

  /** Ends what the goal's commands have left running. Its next activity opens a new shell, and tells the model. */
  async stopServers(): Promise<void> {
    if (this.isWorking) return;
    const { resources } = this;
    this.resources = undefined;
    await (this.closing = Promise.all([this.closing, resources?.close()]));
  }

  /** The workflow must not get ahead of what would survive a power cut, so this waits for the journal's flush. */
  async reportOn(move: number): Promise<Report | undefined> {
    await this.flushed;
    return this.last?.move === move ? this.last.report : undefined;
  }

  /** Lets the step under way finish, if it can in time, and starts no other. */
  async windDown(graceMs: number): Promise<void> {
    this.isWindingDown = true;
    await Promise.race([Promise.allSettled([this.running]), sleep(graceMs)]);
    await this.stop();
  }

  /** Resolves once the goal's request and processes are gone. The journal stays open. */
  async stop(): Promise<void> {
    this.stopper.abort();
    this.crashWatch.clear();
    await Promise.allSettled([this.resources?.close(), this.closing, this.running]);
    // The attempt may have opened them meanwhile.
    await this.resources?.close();
    clearTimeout(this.restTimer);
    this.live.flush();
  }

  async close(): Promise<void> {
    await this.stop();
    await this.opening?.then((journal) => journal.close()).catch(() => undefined);
  }

  private async makeMove(activity: ActivityName, move: number): Promise<void> {
    clearTimeout(this.restTimer);
    this.last = undefined;
    const made = (await this.journal().catch(() => undefined))?.state.goalLog.lastReport;
    // The journal already has this move's outcome: it was made before a crash, or this is a late, old attempt. A report
    // counts its own move, so the last report is on move number `moves - 1`.
    if (made && move < made.moves) return void (this.last = { move: made.moves - 1, report: made });

    const outcome = await this.outcomeOf(activity).catch((error: unknown) => this.outcomeOfFault(error));
    this.crashWatch.clear();
    if (PARKS.includes(outcome.kind)) await this.resources?.provider.rest();
    const report = await this.record(outcome).catch(() => undefined);
    this.last = { move, report: report ?? { outcome, at: Date.now(), actionsRead: this.actions.length, moves: move } };
    this.showDoing(null);
    // The status of a goal that stands still must find its approval and its usage already there.
    if (PARKS.includes(outcome.kind)) this.live.flush();
    this.restTimer = setTimeout(() => void this.resources?.rest(), REST_AFTER_MS).unref();
  }

  private async outcomeOf(activity: ActivityName): Promise<Outcome> {
    const { actions, folder } = this;
    this.stopper.signal.throwIfAborted();
    const unread = readActions(folder.path, actions.length);
    actions.push(...unread);
    // An action can bring a check with a secret in it, or another caller.
    if (unread.some((action) => 'changes' in action)) this.redactor = redactorFor(folder);
    const journal = await this.journal();
    journal.chargeLostRequest();
    journal.recordActions(actions);
    if (activity === 'admit') return this.admit(folder);
    const heldBack = await this.crashWatch.admit(this.stopper.signal);
    if (heldBack) return heldBack;
    await this.closing;
    const finished = journal.state.commands.total;
    const outcome = await attemptActivity(
      activity,
      await this.resourcesFor(journal),
      { actions: [...actions], redact: this.redact },
      {
        signal: this.stopper.signal,
        interruption: () => (this.isWindingDown ? INTERRUPTED : undefined),
        doing: (what) => {
          if (journal.state.commands.total > finished) this.crashWatch.clear();
          this.showDoing(what);
        },
      },
    );
    this.faults = 0;
    return outcome;
  }

  private async record(outcome: Outcome): Promise<Report | undefined> {
    const journal = await this.journal();
    journal.recordActions(this.actions);
    journal.append({ type: 'outcome', outcome, downtimeMs: downtimeOf(this.folder.home) });
    this.flushed = journal.flush().catch(() => undefined);
    return journal.state.goalLog.lastReport;
  }

  /** A fault that may pass is thrown, and Temporal tries again. */
  private outcomeOfFault(error: unknown): Outcome {
    if (this.stopper.signal.aborted) return INTERRUPTED;
    const message = this.redact(errorMessage(error));
    if (error instanceof UserError) return { kind: 'blocked', reason: message };
    if (isDiskFull(error) || /no space left on device/i.test(message)) return { kind: 'blocked', reason: DISK_FULL };
    if (++this.faults < MAX_FAULTS) throw new Error(message);
    this.faults = 0;
    return { kind: 'blocked', reason: `The same step keeps failing: ${message}. \`goal resume\` tries it again.` };
  }

  /** With other access, or the key or PATH of a `resume` from another shell, the goal gets a new shell and client. */
  private async resourcesFor(journal: Journal): Promise<Resources> {
    const caller = this.folder.readCaller();
    if (!caller) throw new UserError("The goal's key and environment are gone. `goal resume` gives it yours.");
    const settings = settingsAfter(this.actions);
    const policy = sandboxPolicyOf(this.folder, settings, caller.env);
    const old = this.resources;
    const hasSameAccess = ACCESS.every((name) => isDeepStrictEqual(old?.policy[name], policy[name]));
    if (old && hasSameAccess && lastingPart(old.caller) === lastingPart(caller)) return old;
    await old?.close();
    this.resources = new Resources(this.folder, journal, caller, settings, policy);
    this.resources.shared.takeOver();
    journal.append({ type: 'shell' });
    return this.resources;
  }

  private showDoing(what: string | null): void {
    const state = this.resources?.journal.state;
    if (!state) return;
    const doing = what === null ? null : { what: oneLine(strictly(this.redact)(what), 300), since: Date.now() };
    const checks = state.evaluation.results;
    const mcpFaults = Object.fromEntries(state.commands.serverFaults);
    this.live.show({ usage: state.usage, checks, mcpFaults, doing, approval: state.turn.asked?.approval ?? null });
  }
}

/** Leaves out the variables that differ from one command to the next in the same shell. */
function lastingPart({ env, ...login }: Caller): string {
  const { PWD: _pwd, OLDPWD: _oldPwd, SHLVL: _level, _: _last, ...lasting } = env;
  return JSON.stringify([lasting, login]);
}
