import type Anthropic from '@anthropic-ai/sdk';
import type { Outcome } from '../../workflows/contract.js';
import { oneLine } from '../../workflows/words.js';
import { openFiles } from '../files/files.js';
import type { CallerSettings, GoalFolder, Live } from '../home/goal-folder.js';
import type { Mandate } from '../home/mandate.js';
import type { Terms } from '../home/terms.js';
import type { Journal } from '../journal/journal.js';
import type { Memory } from '../journal/memory.js';
import { createClient } from '../model/client.js';
import { type Limits, lookUpLimits } from '../model/limits.js';
import { redactTyped } from '../secrets/typed.js';
import { openShell } from '../shell/shell.js';
import type { Bounds, Shell } from '../shell/types.js';
import { SharedWorkspace } from './shared-workspace.js';
import { checkpointsOf, Snapshots } from './snapshots.js';

/** How whoever runs a session steers it, and hears what it is doing. */
export interface Controls {
  /** Aborts the request or command under way. */
  signal: AbortSignal;
  /** Asked between steps: why the work must not go on now, if it must not. */
  interruption(session: Session): Outcome | undefined;
  show(live: Live): void;
}

/** All that an activity works with, for one goal. It lasts from activity to activity, so that nothing is read twice. */
export class Session {
  readonly client: Anthropic;
  readonly shell: Shell;
  readonly files: ReturnType<typeof openFiles>;
  readonly snapshots: Snapshots;
  readonly shared: SharedWorkspace;
  readonly redact: (text: string) => string;
  /** Background processes that the model started in an earlier session are gone, and it has not been told. */
  shellIsNew = true;
  private readonly limitsByModel = new Map<string, Promise<Limits>>();

  constructor(
    readonly folder: GoalFolder,
    readonly mandate: Mandate,
    readonly journal: Journal,
    readonly bounds: Bounds,
    caller: CallerSettings,
    private readonly controls: Controls,
  ) {
    this.client = createClient(caller);
    this.shell = openShell(bounds);
    this.files = openFiles(bounds);
    const store = checkpointsOf(folder, mandate.terms.workspace);
    this.shared = new SharedWorkspace(store, journal, this.shell);
    this.snapshots = new Snapshots(folder, mandate.terms, journal, store, this.shared);
    this.redact = folder.redactor(caller.env);
  }

  get terms(): Terms {
    return this.mandate.terms;
  }

  get memory(): Memory {
    return this.journal.memory;
  }

  get signal(): AbortSignal {
    return this.controls.signal;
  }

  /** Where the model's next command starts. */
  get cwd(): string {
    return this.memory.turn.cwd ?? this.terms.cwd;
  }

  /** Takes in new grants, which is how pause, say and amend reach a turn. Call it between steps. */
  interruption(): Outcome | undefined {
    this.signal.throwIfAborted();
    this.journal.recordGrants(this.mandate.refresh().grants);
    return this.controls.interruption(this);
  }

  doing(what: string | null): void {
    this.controls.show({
      usage: this.memory.ledger.usage,
      doing: what === null ? null : { what: oneLine(redactTyped(this.redact(what)), 300), since: Date.now() },
      approval: this.memory.turn.asked?.approval ?? null,
    });
  }

  limits(model: string): Promise<Limits> {
    // A resume can bring new facts about the model from the config.
    const key = JSON.stringify([model, this.terms.models[model]]);
    const limits = this.limitsByModel.get(key) ?? lookUpLimits(this.client, model, this.terms);
    this.limitsByModel.set(key, limits);
    return limits;
  }

  /** Resolves once the goal's processes are gone. A checkpoint under way does not heed the signal, so it is ended here. */
  async stop(): Promise<void> {
    await Promise.allSettled([this.shell.close(), this.snapshots.store.close({ save: true })]);
    this.shared.close();
  }

  async close(): Promise<void> {
    await this.stop();
    await this.journal.close();
  }
}
