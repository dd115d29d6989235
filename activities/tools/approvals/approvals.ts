import type { Outcome } from '../../../workflows/state/after-report.js';
import type { Approval } from '../../../workflows/state/goal.js';
import { clip, duration } from '../../../workflows/words.js';
import { overwritePause } from '../../guard/guard.js';
import type { GuardContext, GuardDecision } from '../../guard/types.js';
import type { Journal } from '../../journal/journal.js';
import type { Redact } from '../../sandbox/secrets/redact.js';
import type { Action } from '../../store/actions.js';
import { ASKED, guardDecisionOn } from './ask-always.js';
import { decisionOn, isAlwaysApproved } from './decisions.js';

/** Something that a model or a check wants to do. It need not be a shell command. */
interface Proposal {
  /** The one call that an approval would be good for. */
  call: string;
  /** Exactly what would be done, as the user is shown it. */
  what: string;
  /** By default, where the model's shell stands. */
  cwd?: string | undefined;
  /** For a wait: how long the command would be tried again and again. */
  repeatsForMs?: number | undefined;
}

export type Permission =
  /** `allowed` names an operation that was approved ahead. `hits` are the paths that it is seen to delete or overwrite. */
  | { kind: 'go'; outside: boolean; allowed?: string; hits?: string[] | undefined }
  | { kind: 'refused'; message: string }
  | Extract<Outcome, { kind: 'needs_person' }>;

type Pause = Extract<GuardDecision, { decision: 'pause' }>;

/** Temporal gets this much of a command. The user is shown all of it, from the goal's folder. */
const SHOWN_CHARS = 2000;

/** Passes what a goal wants to do through the guard, and through the user if need be. */
export class Approvals {
  constructor(
    private readonly journal: Journal,
    private readonly actions: readonly Action[],
    private readonly guardContext: (cwd: string, outside: boolean) => GuardContext,
    private readonly redact: Redact,
    /** `--ask`: even harmless commands and edits are put to the user. */
    private readonly asksAlways: boolean,
  ) {}

  async forCommand(
    { command, outside, ...proposal }: Omit<Proposal, 'what'> & { command: string; outside: boolean },
    asksAlways = this.asksAlways,
  ): Promise<Permission> {
    const context = this.guardContext(proposal.cwd ?? this.journal.state.turn.cwd, outside);
    return this.decide({ ...proposal, what: command }, await guardDecisionOn(command, context, asksAlways));
  }

  /** `replaces` says that all of the file's content goes. An edit's old text stays in the journal. */
  async forEdit(
    proposal: Proposal,
    file: string | undefined,
    { replaces }: { replaces: boolean },
  ): Promise<Permission> {
    const common = { outside: false, hits: file === undefined ? [] : [file] };
    const guarded =
      file && replaces && (await overwritePause(file, this.guardContext(this.journal.state.turn.cwd, false)));
    if (guarded && guarded.decision === 'pause') return this.decide(proposal, { ...guarded, ...common });
    const asked = { decision: 'pause', category: ASKED.category, operation: ASKED.edit, scope: ASKED.scope } as const;
    return this.decide(proposal, { ...(this.asksAlways ? asked : { decision: 'allow' }), ...common });
  }

  /** Any tool can bring a decision of its own here, to have a pause put to the user. */
  decide(proposal: Proposal, guarded: GuardDecision): Permission {
    if (guarded.decision === 'refuse') return { kind: 'refused', message: guarded.message };
    const go = { kind: 'go', outside: guarded.outside, hits: guarded.hits } as const;
    const asked = this.journal.state.turn.askedFor(proposal.call);
    // A request that was put to the user waits for their decision even if it now looks harmless, unless they have
    // allowed it.
    const isStillAsked = asked && (!guarded.operation || decisionOn(this.actions, asked));
    const approval = guarded.decision === 'pause' ? this.approvalFor(proposal, guarded) : isStillAsked && asked;
    if (!approval) return { ...go, allowed: guarded.operation };

    const { operation, outsideSandbox: outside } = approval;
    const decision = decisionOn(this.actions, approval);
    if (decision?.kind === 'deny') return { kind: 'refused', message: denialText(operation, decision.reason) };
    if (decision) return { ...go, outside };
    if (isAlwaysApproved(this.actions, approval)) return { ...go, outside, allowed: operation };
    if (this.journal.state.turn.asked?.approval.id !== approval.id) {
      this.journal.append({ type: 'approval', call: proposal.call, approval });
    }
    return { kind: 'needs_person', pending: { ...approval, command: clip(approval.command, SHOWN_CHARS) } };
  }

  /** The approval that was already asked for this call, unless the call would now do something else. */
  private approvalFor({ call, what, cwd, repeatsForMs }: Proposal, pause: Pause): Approval {
    const { turn } = this.journal.state;
    const operation = this.redact(pause.operation);
    const asked = turn.askedFor(call);
    const repeats = repeatsForMs ? `; repeated until it succeeds, for up to ${duration(repeatsForMs)}` : '';
    const scope = this.redact(pause.scope) + repeats;
    const isSameOperation = asked?.operation === operation && asked.outsideSandbox === pause.outside;
    // The user may have added files since they were asked. A denial stands whatever has changed.
    const isSameScope = asked?.scope === scope || turn.asked?.hasOldWording;
    if (isSameOperation && (isSameScope || decisionOn(this.actions, asked)?.kind === 'deny')) return asked;
    return {
      kind: 'approval',
      id: `a${turn.approvals + 1}`,
      category: pause.category,
      operation,
      scope,
      command: this.redact(what),
      cwd: cwd ?? turn.cwd,
      outsideSandbox: pause.outside,
    };
  }
}

function denialText(operation: string, reason: string): string {
  const why = reason ? ` They said: ${reason}` : '';
  return `The user denied this (${operation}), so it was not run.${why}\nDo not try to get the same effect another way. Carry on with what you can do without it.`;
}
