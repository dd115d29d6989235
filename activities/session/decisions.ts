import { isDeepStrictEqual } from 'node:util';
import type { Approval } from '../../workflows/goal.js';
import type { Grant } from '../home/grants.js';

type Decision = Extract<Grant, { kind: 'approve' | 'deny' }>;

const NAMES_ITS_FOLDER = /^cd +["']?\/[^\n;&|]*&&/;

/** A decision is good only for exactly what the user was shown. The first one stands. */
export function decisionOn(grants: readonly Grant[], approval: Approval): Decision | undefined {
  return grants.find((grant): grant is Decision => 'approval' in grant && isDeepStrictEqual(grant.approval, approval));
}

/** The same words do something else in another folder, or once the script behind them does another operation. */
export function isAlwaysApproved(
  grants: readonly Grant[],
  { command, cwd, operation, outsideSandbox }: Pick<Approval, 'command' | 'cwd' | 'operation' | 'outsideSandbox'>,
): boolean {
  const covers = (approved: Approval): boolean =>
    approved.command === command &&
    approved.operation === operation &&
    approved.outsideSandbox === outsideSandbox &&
    (approved.cwd === cwd || NAMES_ITS_FOLDER.test(command));
  return grants.some((grant) => grant.kind === 'approve' && grant.always && covers(grant.approval));
}
