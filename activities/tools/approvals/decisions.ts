import { isDeepStrictEqual } from 'node:util';
import type { Approval } from '../../../workflows/state/goal.js';
import type { Action } from '../../store/actions.js';

type Decision = Extract<Action, { kind: 'approve' | 'deny' }>;

const NAMES_ITS_FOLDER = /^cd +["']?\/[^\n;&|]*&&/;

/** A decision is good only for exactly what the user was shown. The first one stands. */
export function decisionOn(actions: readonly Action[], approval: Approval): Decision | undefined {
  return actions.find(
    (action): action is Decision => 'approval' in action && isDeepStrictEqual(action.approval, approval),
  );
}

/**
 * The folder and the operation must match too, since the same command can do something else there or after a script
 * changes.
 */
export function isAlwaysApproved(
  actions: readonly Action[],
  { command, cwd, operation, outsideSandbox }: Pick<Approval, 'command' | 'cwd' | 'operation' | 'outsideSandbox'>,
): boolean {
  const covers = (approved: Approval): boolean =>
    approved.command === command &&
    approved.operation === operation &&
    approved.outsideSandbox === outsideSandbox &&
    (approved.cwd === cwd || NAMES_ITS_FOLDER.test(command));
  return actions.some((action) => action.kind === 'approve' && action.always && covers(action.approval));
}
