import type { ActionBody } from '../../activities/store/actions.js';
import { isGoalId } from '../../activities/store/goal-folder.js';
import type { FullStatus } from '../../activities/store/local-status.js';
import { UserError } from '../../activities/util/user-error.js';
import { changesFor } from '../goals/amendment.js';
import { control, reopenIfEnded } from '../goals/control.js';
import { findFolder } from '../goals/find.js';
import type { Invocation } from '../invocation.js';
import { userText } from '../settings/condition.js';
import { fromFlags } from '../settings/parse.js';
import { changesFrom } from '../settings/resolve.js';
import { confirm } from '../views/answer.js';
import { resumeHint } from '../views/next-steps.js';
import { capsText } from '../views/parts.js';
import { remark } from '../views/terminal.js';

const STOP = String.raw`^(please,? +)?(stop|halt|pause|cancel|abort|quit)`;
const ONLY_STOP = new RegExp(
  String.raw`${STOP}([ ,]+(it|now|please|here|work|working|everything|the goal))*[ .!]*$`,
  'i',
);
const BEGINS_WITH_STOP = new RegExp(String.raw`${STOP}\b`, 'i');
const HOW_TO_STOP =
  'A message cannot stop a goal: it goes on until it is met. `goal pause` pauses it, and `goal clear` ends it.';

export async function say(invocation: Invocation): Promise<void> {
  const [first, second] = invocation.args;
  const [id, typed] = second === undefined ? [undefined, first] : [first, second];
  const isOnlyId =
    id === undefined && isGoalId(typed ?? '') && (await findFolder(invocation, typed).catch(() => undefined));
  if (typed === undefined || isOnlyId) throw new UserError('Give the message in quotes: goal say [ID] "TEXT"');
  if (id !== undefined && !/^[0-9a-f]+(-|$)/i.test(id))
    throw new UserError('Put the words in quotes, as one argument: goal say "TEXT"');
  const text = userText(typed, 'message');
  const asked = changesFrom(fromFlags(invocation.options, invocation.cwd));
  const folder = await findFolder(invocation, id);
  // "Stop" must never set a goal going.
  const reopened = ONLY_STOP.test(text) ? undefined : await reopenIfEnded(folder, { asked }, text);
  const decide = ({ state, kind }: FullStatus): ActionBody[] => {
    // To a question, such a word may be the answer. A loop's model can end the loop.
    if (ONLY_STOP.test(text) && state !== 'needs_answer' && kind === 'goal')
      throw new UserError(`That was not passed on. ${HOW_TO_STOP}`);
    const amended: ActionBody[] = asked.caps ? [{ kind: 'amend', changes: changesFor(folder, { asked }) }] : [];
    return [...amended, { kind: 'say', text }];
  };
  const status = reopened ?? (await control(folder, decide));
  if (BEGINS_WITH_STOP.test(text) && status.kind === 'goal') remark(HOW_TO_STOP);
  const sentence = reopened
    ? `Reopened goal ${status.id}: it runs again, and gets your message first. Caps: ${capsText(status.caps)}.`
    : `Goal ${status.id} will get your message ${whenHeard(status)}.`;
  confirm(status, sentence, invocation.options.json);
}

function whenHeard(status: FullStatus): string {
  if (status.state === 'paused') return `after ${resumeHint(status)}`;
  if (status.state === 'evaluating' && status.turns + 1 >= (status.caps.turns ?? Infinity)) {
    return 'only if it gets another turn, and it has had its last. `goal amend --max-turns N` gives it more';
  }
  return status.state === 'needs_approval' ? 'once you approve or deny the pending operation' : 'at its next step';
}
