import { homedir } from 'node:os';
import type { Outcome } from '../../workflows/contract.js';
import type { Approval } from '../../workflows/goal.js';
import { clip, duration } from '../../workflows/words.js';
import type { GuardContext } from '../guard/types.js';
import { type Layout, layoutOf } from '../shell/layout.js';
import { ASKED, clearanceOf, goalContext, type Pause } from './clearance.js';
import { decisionOn, isAlwaysApproved } from './decisions.js';
import type { Session } from './session.js';

export interface Proposal {
  /** Names the one call that an approval would be good for. */
  call: string;
  command: string;
  cwd: string;
  outside: boolean;
  /** For a wait: how long the command would be tried again and again. */
  repeatsForMs?: number;
}

export type Authority =
  | { kind: 'go'; outside: boolean; allowed?: string }
  | { kind: 'refused'; message: string }
  | Extract<Outcome, { kind: 'needs_person' }>;

/** Temporal gets this much of a command. The user is shown all of it, from the goal's folder. */
const SHOWN_CHARS = 2000;

/** Passes a command through the guard, and through the user if need be. `ask` puts even a harmless one to them. */
export async function authorizeCommand(session: Session, proposal: Proposal, ask: boolean): Promise<Authority> {
  const clearance = await clearanceOf(proposal.command, contextFor(session, proposal), ask);
  if (clearance.decision === 'refuse') return { kind: 'refused', message: clearance.message };
  if (clearance.decision === 'pause') return consult(session, proposal.call, approvalFor(session, proposal, clearance));
  // What was once put to the user stays theirs to decide, unless they have since allowed it.
  const asked = session.memory.turn.askedFor(proposal.call);
  if (asked && (!clearance.operation || decisionOn(session.mandate.grants, asked))) {
    return consult(session, proposal.call, asked);
  }
  return { kind: 'go', outside: clearance.outside, allowed: clearance.operation };
}

/** For `--ask`. The change stands in for the command, so that the user sees what would be written. */
export function authorizeEdit(session: Session, call: string, change: string): Authority {
  if (!session.terms.ask) return { kind: 'go', outside: false };
  const pause: Pause = {
    decision: 'pause',
    category: ASKED.category,
    operation: ASKED.edit,
    scope: ASKED.scope,
    outside: false,
  };
  return consult(
    session,
    call,
    approvalFor(session, { call, command: change, cwd: session.cwd, outside: false }, pause),
  );
}

function contextFor({ folder, mandate, snapshots, bounds }: Session, { cwd, outside }: Proposal): GuardContext {
  // Looks at the disk, and few commands need it.
  let layout: Layout | undefined;
  const laidOut = (): Layout => (layout ??= layoutOf(bounds));
  return {
    ...goalContext(folder, mandate, snapshots.store),
    cwd,
    outside,
    userHome: bounds.env.HOME ?? homedir(),
    hostPath: (path) => laidOut().hostPath(path),
    isScratch: (path) => laidOut().isScratch(path),
  };
}

function consult({ mandate, journal, memory }: Session, call: string, approval: Approval): Authority {
  const { operation, outsideSandbox: outside } = approval;
  const decision = decisionOn(mandate.grants, approval);
  if (decision?.kind === 'deny') {
    const why = decision.reason ? ` They said: ${decision.reason}` : '';
    const message = `The user denied this (${operation}), so it was not run.${why}\nDo not try to get the same effect another way. Carry on with what you can do without it.`;
    return { kind: 'refused', message };
  }
  if (decision) return { kind: 'go', outside };
  if (isAlwaysApproved(mandate.grants, approval)) return { kind: 'go', outside, allowed: operation };
  if (memory.turn.asked?.approval.id !== approval.id) journal.append({ type: 'approval', call, approval });
  return { kind: 'needs_person', pending: { ...approval, command: clip(approval.command, SHOWN_CHARS) } };
}

/** The approval that was already asked for this call, unless the call would now do something else. */
function approvalFor({ memory: { turn }, redact }: Session, proposal: Proposal, pause: Pause): Approval {
  const { call, command, cwd, repeatsForMs } = proposal;
  const operation = redact(pause.operation);
  const asked = turn.askedFor(call);
  if (asked?.operation === operation && asked.outsideSandbox === pause.outside) return asked;
  const repeats = repeatsForMs ? `; repeated until it succeeds, for up to ${duration(repeatsForMs)}` : '';
  return {
    kind: 'approval',
    id: `a${turn.approvals + 1}`,
    category: pause.category,
    operation,
    scope: redact(pause.scope) + repeats,
    command: redact(command),
    cwd,
    outsideSandbox: pause.outside,
  };
}
