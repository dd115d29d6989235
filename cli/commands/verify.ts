import { readSettings } from '../../activities/store/actions.js';
import { findFolder } from '../goals/find.js';
import { verifyGoal } from '../goals/verify.js';
import { dollars, inWords } from '../../workflows/words.js';
import { EXIT } from '../exit-codes.js';
import type { Invocation } from '../invocation.js';
import { currentCaller } from '../settings/caller.js';
import { withServerSecrets } from '../settings/mcp/choose.js';
import { checkRows, criteriaRows } from '../views/parts.js';
import { paint, print, printJson, rows } from '../views/terminal.js';
import { visible } from '../views/visible.js';

const ONLY_FILES = 'This goal has no check, so nothing was run: only what the files show could count.';

export async function verify(invocation: Invocation): Promise<number> {
  const folder = await findFolder(invocation, invocation.args[0]);
  const { outcome, ...found } = await verifyGoal(
    folder,
    await withServerSecrets(await currentCaller(readSettings(folder.path)), folder),
  );
  const isMet = outcome === 'met';
  if (invocation.options.json) printJson({ id: folder.id, verdict: outcome, met: isMet, ...found });
  else {
    print(
      rows(
        ['Verdict', paint(isMet ? 'green' : 'red', inWords(outcome))],
        ...criteriaRows(found.criteria),
        ...checkRows(found.checks),
        ['Reason', visible(found.reason)],
        ['Missing', !found.reason.includes(found.missing) && visible(found.missing)],
        ['Note', !isMet && found.checks.length === 0 && ONLY_FILES],
        ['Cost', `${dollars(found.usage.costUsd)}, not counted against the goal's cap`],
      ),
    );
  }
  return isMet ? EXIT.ok : EXIT.notMet;
}
