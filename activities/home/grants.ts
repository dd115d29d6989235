import { existsSync, linkSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Approval } from '../../workflows/goal.js';
import { errorCode, readJson, writeJson } from '../system/files.js';
import type { Changes, Terms } from './terms.js';

export type GrantBody =
  | { kind: 'start'; terms: Terms }
  | { kind: 'resume' | 'amend'; changes: Changes }
  | { kind: 'say'; text: string }
  | { kind: 'approve'; approval: Approval; always: boolean }
  | { kind: 'deny'; approval: Approval; reason: string }
  | { kind: 'restore'; checkpoint: string }
  | { kind: 'pause' | 'clear' | 'replace' };

/** An order from the user. Only the CLI writes one, in a folder that the goal's commands cannot reach. */
export type Grant = GrantBody & { number: number; at: number };

export function redefinesDone(grant: Grant): boolean {
  return 'changes' in grant && (grant.changes.condition !== undefined || grant.changes.checks !== undefined);
}

export function readGrants(goalPath: string, after: number): Grant[] {
  const grants: Grant[] = [];
  for (let number = after + 1; ; number++) {
    const path = join(goalPath, 'grants', `${number}.json`);
    // Asked between all steps, and nearly always in vain: a failed read would cost an exception.
    const grant = existsSync(path) && readJson<GrantBody & { at: number }>(path);
    if (!grant) return grants;
    grants.push({ ...grant, number });
  }
}

/** Returns the grant's number. A link fails where the name is taken, so writers need no lock to keep an order. */
export function addGrant(goalPath: string, body: GrantBody): number {
  const folder = join(goalPath, 'grants');
  const draft = join(folder, `new-${process.pid}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeJson(draft, { ...body, at: Date.now() }, { flush: true });
  for (let number = 1; ; number++) {
    try {
      linkSync(draft, join(folder, `${number}.json`));
      rmSync(draft);
      return number;
    } catch (error) {
      if (errorCode(error) !== 'EEXIST') throw error;
    }
  }
}
