import { homedir } from 'node:os';
import type { Outcome } from '../../workflows/contract.js';
import type { Approval } from '../../workflows/goal.js';
import { clip, duration } from '../../workflows/words.js';
import { overwritePause } from '../guard/guard.js';
import type { Clearance, GuardContext } from '../guard/types.js';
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
  /** `hits` are the paths that it is seen to delete or overwrite. */
  | { kind: 'go'; outside: boolean; allowed?: string; hits?: string[] | undefined }
  | { kind: 'refused'; message: string }
  | Extract<Outcome, { kind: 'needs_person' }>;

/** Temporal gets this much of a command. The user is shown all of it, from the goal's folder. */
const SHOWN_CHARS = 2000;

/** Passes a command through the guard, and through the user if need be. `ask` puts even a harmless one to them. */
export async function authorizeCommand(session: Session, proposal: Proposal, ask: boolean): Promise<Authority> {
  return authorize(session, proposal, await clearanceOf(proposal.command, guardContext(session, proposal), ask));
}

/**
 * For the file tools. The change stands in for the command, so that the user sees what would be written. `replaces` says
 * that all of the file's content goes, where an edit's old text stays in the journal.
 */
export async function authorizeEdit(
  session: Session,
  { call, change, file, replaces }: { call: string; change: string; file: string | undefined; replaces: boolean },
): Promise<Authority> {
  const proposal = { call, command: change, cwd: session.cwd, outside: false };
  const hits = file === undefined ? [] : [file];
  const guarded = file !== undefined && replaces && (await overwritePause(file, guardContext(session, proposal)));
  if (guarded && guarded.decision === 'pause') return authorize(session, proposal, { ...guarded, hits });
  if (!session.terms.ask) return authorize(session, proposal, { decision: 'allow', outside: false, hits });
  const { category, edit: operation, scope } = ASKED;
  return authorize(session, proposal, { decision: 'pause', category, operation, scope, outside: false, hits });
}

function authorize(session: Session, proposal: Proposal, clearance: Clearance): Authority {
  if (clearance.decision === 'refuse') return { kind: 'refused', message: clearance.message };
  const authority = decide(session, proposal, clearance);
  return authority.kind === 'go' ? { ...authority, hits: clearance.hits } : authority;
}

function decide(
  session: Session,
  proposal: Proposal,
  clearance: Exclude<Clearance, { decision: 'refuse' }>,
): Authority {
  if (clearance.decision === 'pause') return consult(session, proposal.call, approvalFor(session, proposal, clearance));
  // What was once put to the user stays theirs to decide, unless they have since allowed it.
  const asked = session.memory.turn.askedFor(proposal.call);
  if (asked && (!clearance.operation || decisionOn(session.mandate.grants, asked))) {
    return consult(session, proposal.call, asked);
  }
  return { kind: 'go', outside: clearance.outside, allowed: clearance.operation };
}

export function guardContext(
  { folder, mandate, snapshots, bounds, memory, shell }: Session,
  { cwd, outside }: Pick<Proposal, 'cwd' | 'outside'>,
): GuardContext {
  return {
    ...goalContext(folder, mandate, snapshots.store),
    cwd,
    outside,
    earlierCommands: memory.commands.recent,
    userHome: bounds.env.HOME ?? homedir(),
    hostPath: shell.layout.hostPath,
    isScratch: shell.layout.isScratch,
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
