import { redefines } from '../../activities/store/actions.js';
import type { GoalFolder } from '../../activities/store/goal-folder.js';
import type { FullStatus } from '../../activities/store/local-status.js';
import { type Changes, changesAccess } from '../../activities/store/settings.js';
import { UserError } from '../../activities/util/user-error.js';
import { hasEnded, STATE_PHRASES } from '../../workflows/state/status.js';
import {
  type Amendment,
  changesFor,
  needsPreflight,
  preflightAmended,
  variablesIn,
  withPrices,
} from '../goals/amendment.js';
import { control, reopenIfEnded } from '../goals/control.js';
import { findFolder } from '../goals/find.js';
import type { Invocation } from '../invocation.js';
import { takeStopClause, userText } from '../settings/condition.js';
import { fromFlags, merge } from '../settings/parse.js';
import { changesFrom } from '../settings/resolve.js';
import { confirm } from '../views/answer.js';
import { resumeHint } from '../views/next-steps.js';
import { capsText } from '../views/parts.js';

export async function amend(
  invocation: Invocation<{ condition?: string; dropChecks?: boolean; dropAllow?: boolean }>,
): Promise<void> {
  const { cwd, args, options } = invocation;
  const restated =
    options.condition === undefined ? undefined : takeStopClause(userText(options.condition, 'condition'));
  const asked: Changes = {
    ...(options.dropChecks && { checks: [] }),
    ...(restated && { condition: restated.condition }),
    ...changesFrom(merge(restated?.caps ?? {}, fromFlags(options, cwd))),
  };
  if (Object.keys(asked).length === 0 && !options.dropAllow)
    throw new UserError('Say what to change, with --condition, --check, a cap or another flag of `goal amend --help`.');

  const folder = await findFolder(invocation, args[0]);
  const amendment = { asked, dropsAllow: options.dropAllow };
  // The way that a goal ended says nothing of another condition or other access, so it does not stay ended.
  const reopened = redefines(asked) ? await reopenIfEnded(folder, amendment) : undefined;
  const status = reopened ?? (await amendInPlace(folder, amendment));
  const sentences = [
    reopened ? `Amended and reopened goal ${status.id}: it runs again now.` : `Amended goal ${status.id}.`,
    restated && status.kind === 'goal' && 'It gets new criteria at its next step.',
    !reopened && changesAccess(asked) && 'Its next command gets a new shell, which ends its background processes.',
    `Caps: ${capsText(status.caps)}.`,
    whatContinues(status),
  ];
  confirm(status, sentences.filter(Boolean).join(' '), options.json);
}

async function amendInPlace(folder: GoalFolder, given: Amendment): Promise<FullStatus> {
  const { asked } = given;
  const amendment = (asked.model ?? asked.evaluatorModel ?? asked.auditModel) ? await withPrices(folder, given) : given;
  // The goal keeps its key and environment. Only the variables that are named come from this shell.
  const variables = variablesIn(process.env, asked.passEnv);
  if (needsPreflight(asked)) await preflightAmended(folder, amendment, { ...folder.readCaller()?.env, ...variables });
  const decide = (): { kind: 'amend'; changes: Changes } => {
    const [changes, caller] = [changesFor(folder, amendment), folder.readCaller()];
    if (caller && asked.passEnv) folder.writeCaller({ ...caller, env: { ...caller.env, ...variables } });
    return { kind: 'amend', changes };
  };
  return control(folder, decide, { evenIfEnded: !redefines(asked) });
}

function whatContinues(status: FullStatus): string | false {
  const { state } = status;
  if (hasEnded(state))
    return `It has ended: it ${STATE_PHRASES[state]}. It does not run again until ${resumeHint(status)}.`;
  return (state === 'paused' || state === 'blocked') && `It is still ${state}: ${resumeHint(status)} continues it.`;
}
