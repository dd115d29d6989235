import type { Outcome } from '../../workflows/state/after-report.js';
import type { EntryOf } from '../journal/entries.js';
import type { Journal } from '../journal/journal.js';
import type { Permission } from './approvals/approvals.js';
import type { Control } from './control.js';
import { type Call, failure, type ToolResult } from './tool.js';
import type { TurnCheckpoints } from './workspace/turn-checkpoints.js';

/** A call that has effects. */
interface Effectful<Result> {
  tool: string;
  /** For the logs: the command, or the file. */
  what: string;
  authorize(): Permission | Promise<Permission>;
  /** `hits` are the paths that it is seen to delete or overwrite. */
  act(hits: string[]): Result | Promise<Result>;
}

export const OUTCOME_UNKNOWN = failure(
  'The orchestrator stopped while this call was running, so its outcome is unknown: it may have done all, part or ' +
    'none of its work, and it was not run again. Check the current state before you repeat it.',
);

/** Puts a call on disk before it has any effect, so that it is never made twice. */
export class Calls {
  constructor(
    private readonly journal: Journal,
    private readonly checkpoints: Pick<TurnCheckpoints, 'start'>,
    private readonly control: Control,
  ) {}

  /** The call's entry, if it has begun and has no result yet. */
  started({ id }: Call): EntryOf<'call'> | undefined {
    const { started } = this.journal.state.turn;
    return started?.id === id ? started : undefined;
  }

  async once<Result>(call: Call, effectful: Effectful<Result>): Promise<Result | ToolResult | Outcome> {
    if (this.started(call)) return OUTCOME_UNKNOWN;
    await this.checkpoints.start();
    const permission = await effectful.authorize();
    if (permission.kind === 'needs_person') return permission;
    if (permission.kind === 'refused') return failure(permission.message);
    // The first checkpoint can take long enough for the user to have paused.
    const interruption = this.control.interruption();
    if (interruption) return interruption;
    const [{ tool, what }, { outside, allowed, hits = [] }] = [effectful, permission];
    this.journal.append({ type: 'call', ...call, tool, what, outside, allowed });
    await this.journal.flush();
    return effectful.act(hits);
  }
}
