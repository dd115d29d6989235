import { readSettings } from '../../activities/store/actions.js';
import type { Changes, Settings } from '../../activities/store/settings.js';
import { withChanges } from '../../workflows/state/after-action.js';
import { UserError } from '../../activities/util/user-error.js';
import { control } from '../goals/control.js';
import { findFolder } from '../goals/find.js';
import type { Invocation } from '../invocation.js';
import { takeStopClause, userText } from '../settings/condition.js';
import { fromFlags, merge } from '../settings/parse.js';
import { assertPriced, changesFrom } from '../settings/resolve.js';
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
    ...(options.dropAllow && { allow: [] }),
    ...(restated && { condition: restated.condition }),
    ...changesFrom(merge(restated?.caps ?? {}, fromFlags(options, cwd))),
  };
  if (Object.keys(asked).length === 0)
    throw new UserError('Say what to change, with --condition, --check, a cap or --allow.');

  const folder = await findFolder(invocation, args[0]);
  const status = await control(folder, () => {
    const settings = readSettings(folder.path);
    const addsToAllow = asked.allow && !options.dropAllow;
    const changes = addsToAllow
      ? { ...asked, allow: [...new Set([...settings.allow, ...(asked.allow ?? [])])] }
      : asked;
    assertSound(withChanges(settings, changes));
    return { kind: 'amend', changes };
  });
  const note = restated && status.kind === 'goal' ? ' It gets new criteria at its next step.' : '';
  const held =
    status.state === 'paused' || status.state === 'blocked'
      ? ` It is still ${status.state}: ${resumeHint(status)} continues it.`
      : '';
  confirm(status, `Amended goal ${status.id}.${note} Caps: ${capsText(status.caps)}.${held}`, options.json);
}

function assertSound(settings: Settings): void {
  const { kind, condition, checks, caps } = settings;
  if (kind === 'loop' && checks.length > 0) throw new UserError('A loop is never judged, so it takes no checks.');
  if (kind === 'loop' && (caps.turns !== null || caps.stall !== null))
    throw new UserError('A loop has no turn or stall cap. Bound it with --max-time or --max-cost.');
  if (condition === '' && checks.length === 0)
    throw new UserError('That would leave nothing to judge by. Add a --condition or a --check.');
  assertPriced(settings);
}
