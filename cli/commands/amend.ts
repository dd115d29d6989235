import { Mandate } from '../../activities/home/mandate.js';
import { type Changes, type Terms, withChanges } from '../../activities/home/terms.js';
import { UserError } from '../../activities/system/user-error.js';
import { control } from '../../worker/client/control.js';
import { findFolder } from '../../worker/client/find.js';
import type { Invocation } from '../invocation.js';
import { takeStopClause, userText } from '../settings/condition.js';
import { fromFlags, merge } from '../settings/parse.js';
import { assertPriced, changesFrom } from '../settings/terms.js';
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
  const view = await control(folder, () => {
    const { terms } = new Mandate(folder);
    const addsToAllow = asked.allow && !options.dropAllow;
    const changes = addsToAllow ? { ...asked, allow: [...new Set([...terms.allow, ...(asked.allow ?? [])])] } : asked;
    assertSound(withChanges(terms, changes));
    return { kind: 'amend', changes };
  });
  const note = restated && view.kind === 'goal' ? ' It gets new criteria at its next step.' : '';
  const held =
    view.state === 'paused' || view.state === 'blocked'
      ? ` It is still ${view.state}: ${resumeHint(view)} continues it.`
      : '';
  confirm(view, `Amended goal ${view.id}.${note} Caps: ${capsText(view.caps)}.${held}`, options.json);
}

function assertSound(terms: Terms): void {
  const { kind, condition, checks, caps } = terms;
  if (kind === 'loop' && checks.length > 0) throw new UserError('A loop is never judged, so it takes no checks.');
  if (kind === 'loop' && (caps.turns !== null || caps.stall !== null))
    throw new UserError('A loop has no turn or stall cap. Bound it with --max-time or --max-cost.');
  if (condition === '' && checks.length === 0)
    throw new UserError('That would leave nothing to judge by. Add a --condition or a --check.');
  assertPriced(terms);
}
