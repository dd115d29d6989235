import type { News } from '../../workflows/contract.js';
import type { Brief } from '../../workflows/goal.js';
import { shownChecks } from '../secrets/shown-checks.js';
import { redactTyped } from '../secrets/typed.js';
import { UserError } from '../system/user-error.js';
import type { GoalFolder } from './goal-folder.js';
import { type Grant, readGrants, redefinesDone } from './grants.js';
import { type Terms, withChanges } from './terms.js';

/** What a goal's grants add up to. It is the only source of permission. */
export class Mandate {
  readonly grants: Grant[] = [];
  readonly startedAt: number;
  terms: Terms;
  /** The grant that last changed the condition or the checks. */
  revision = 1;
  conditionRevision = 1;
  paused = false;
  cleared = false;

  constructor(private readonly folder: GoalFolder) {
    const [start] = readGrants(folder.path, 0);
    if (start?.kind !== 'start') throw new UserError(`The goal's terms are missing from ${folder.path}.`);
    this.terms = start.terms;
    this.startedAt = start.at;
    this.refresh();
  }

  refresh(): this {
    for (const grant of readGrants(this.folder.path, this.grants.length)) this.take(grant);
    return this;
  }

  /** What Temporal may know: no permissions, and no secret that the user typed into a check. */
  newsAfter(grantsRead: number): News {
    const { kind, condition, checks, caps, everyMs, workspace, model, evaluatorModel } = this.terms;
    const redact = this.folder.redactor();
    const shown = { condition: redactTyped(redact(condition)), checks: shownChecks(checks, redact) };
    const brief: Brief = { kind, ...shown, caps, everyMs, workspace, model, evaluatorModel, revision: this.revision };
    const grants = this.grants.slice(grantsRead).map((grant) => {
      const allows = 'changes' in grant && grant.changes.allow !== undefined;
      return { number: grant.number, kind: grant.kind, at: grant.at, ...(allows && { allows }) };
    });
    return { brief, grants };
  }

  private take(grant: Grant): void {
    this.grants.push(grant);
    if (grant.kind === 'pause') this.paused = true;
    if (grant.kind === 'clear' || grant.kind === 'replace') this.cleared = true;
    if (grant.kind === 'resume') this.paused = this.cleared = false;
    if ('changes' in grant) {
      this.terms = withChanges(this.terms, grant.changes);
      if (redefinesDone(grant)) this.revision = grant.number;
      if (grant.changes.condition !== undefined) this.conditionRevision = grant.number;
    }
  }
}
