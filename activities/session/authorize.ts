import { homedir } from 'node:os';
import type { Outcome } from '../../workflows/contract.js';
import type { Approval } from '../../workflows/goal.js';
import { clip } from '../../workflows/words.js';
import { clearCommand } from '../guard/guard.js';
import type { Clearance } from '../guard/types.js';
import { type Layout, layoutOf } from '../shell/layout.js';
import type { Session } from './session.js';

export interface Proposal {
  /** Names the one call that an approval would be good for. */
  call: string;
  command: string;
  cwd: string;
  outside: boolean;
}

export type Authority =
  | { kind: 'go'; outside: boolean; allowed?: string }
  | { kind: 'refused'; message: string }
  | Extract<Outcome, { kind: 'needs_person' }>;

type Pause = Omit<Extract<Clearance, { decision: 'pause' }>, 'decision'>;

/** Temporal gets this much of a command. The user is shown all of it, from the goal's folder. */
const SHOWN_CHARS = 2000;

/** Passes a command through the guard, and through the user if need be. `ask` puts even a harmless one to them. */
export async function authorizeCommand(session: Session, proposal: Proposal, ask: boolean): Promise<Authority> {
  const { terms, bounds, mandate, snapshots } = session;
  // Looks at the disk, and few commands need it.
  let layout: Layout | undefined;
  const laidOut = (): Layout => (layout ??= layoutOf(bounds));
  const clearance = await clearCommand(proposal.command, {
    workspace: terms.workspace,
    cwd: proposal.cwd,
    userHome: bounds.env.HOME ?? homedir(),
    outside: proposal.outside,
    allow: terms.allow,
    rules: terms.rules,
    startedAt: mandate.startedAt,
    existedAtStart: (path) => snapshots.store.existedAtStart(path),
    hostPath: (path) => laidOut().hostPath(path),
    isScratch: (path) => laidOut().isScratch(path),
  });
  if (clearance.decision === 'refuse') return { kind: 'refused', message: clearance.message };
  if (clearance.decision === 'pause') return consult(session, proposal, clearance);
  const { outside, operation } = clearance;
  // What was once put to the user stays theirs to decide, unless they have since allowed it.
  const asked = session.memory.turn.asked;
  if (asked?.call === proposal.call && (!operation || mandate.decisionOn(asked.approval))) {
    return consult(session, proposal, { ...asked.approval, outside: asked.approval.outsideSandbox });
  }
  if (ask && !operation) return consult(session, proposal, { ...asking('run a command'), outside });
  return { kind: 'go', outside, allowed: operation };
}

/** For `--ask`. The change stands in for the command, so that the user sees what would be written. */
export function authorizeEdit(session: Session, call: string, change: string): Authority {
  if (!session.terms.ask) return { kind: 'go', outside: false };
  return consult(session, { call, command: change, cwd: session.cwd, outside: false }, asking('change a file'));
}

function asking(operation: string): Pause {
  return { category: 'Ask', operation, scope: 'you asked to approve every command and edit', outside: false };
}

function consult(session: Session, proposal: Proposal, pause: Pause): Authority {
  const approval = approvalFor(session, proposal, pause);
  const decision = session.mandate.decisionOn(approval);
  if (decision?.kind === 'deny') {
    const why = decision.reason ? ` They said: ${decision.reason}` : '';
    const message = `The user denied this (${approval.operation}), so it was not run.${why}\nDo not try to get the same effect another way. Carry on with what you can do without it.`;
    return { kind: 'refused', message };
  }
  if (decision || session.mandate.approvesAlways(approval)) {
    return { kind: 'go', outside: approval.outsideSandbox, allowed: decision ? undefined : approval.operation };
  }
  const { journal, memory } = session;
  if (memory.turn.asked?.approval.id !== approval.id)
    journal.append({ type: 'approval', call: proposal.call, approval });
  const command = clip(session.redact(approval.command), SHOWN_CHARS);
  return { kind: 'needs_person', pending: { ...approval, scope: session.redact(approval.scope), command } };
}

/** The approval that was already asked for this call, unless the call would now do something else. */
function approvalFor({ memory, redact }: Session, { call, command, cwd }: Proposal, pause: Pause): Approval {
  const { asked, approvals } = memory.turn;
  const { category, operation, scope, outside } = pause;
  const isSame = asked?.approval.operation === redact(operation) && asked.approval.outsideSandbox === outside;
  if (asked?.call === call && isSame) return asked.approval;
  return {
    kind: 'approval',
    id: `a${approvals + 1}`,
    category,
    operation,
    scope,
    command: redact(command),
    cwd,
    outsideSandbox: outside,
  };
}
