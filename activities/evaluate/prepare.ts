import type { Outcome } from '../../workflows/state/after-report.js';
import { oneLine } from '../../workflows/words.js';
import type { ProjectContext } from '../journal/entries.js';
import type { PastCheck } from '../journal/evaluation-log.js';
import type { Journal } from '../journal/journal.js';
import { type Action, settingsAfter } from '../store/actions.js';
import { putQuestion } from '../tools/question.js';
import type { TurnCheckpoints } from '../tools/workspace/turn-checkpoints.js';
import { type Checks, couldNotStart } from './checks.js';
import { criteriaRequest } from './criteria.js';
import type { Evaluator } from './evaluator.js';

interface Parts {
  journal: Journal;
  actions: readonly Action[];
  evaluator: Evaluator;
  checks: Checks;
  checkpoints: TurnCheckpoints;
  readContext: () => Promise<ProjectContext>;
}

/** Before any work is paid for: the criteria, the checks' baseline, and a look at the project. */
export async function prepare({
  journal,
  actions,
  evaluator,
  checks,
  checkpoints,
  readContext,
}: Parts): Promise<Outcome> {
  const { state } = journal;
  const criteria = settleCriteria(journal, actions, evaluator);
  // Started now so that it runs during the criteria request. If it fails, the error is thrown where it is awaited
  // later.
  checkpoints.start().catch(() => undefined);
  const context = state.context
    ? undefined
    : readContext().then((found) => journal.append({ type: 'project_context', context: found }));
  // Wait for both to settle, so that neither writes to the journal after the other's error has ended the activity.
  await Promise.allSettled([criteria, context]);
  await context;
  const obstacle = await criteria;
  if (obstacle) return obstacle;

  if (state.goal.settings.checks.length > 0) await checkpoints.start();
  const baseline = await checks.run({ baseline: true });
  if (!Array.isArray(baseline)) return baseline;
  const broken = baseline.find((check) => couldNotStart(check) && !state.answered.has(idOf(check)));
  if (broken) return putQuestion(journal, idOf(broken), cannotStart(broken));
  const { revision } = state.goal;
  return {
    kind: 'prepared',
    revision,
    criteria: state.criteria?.criteria ?? [],
    baseline: baseline.map(({ result }) => result),
  };
}

async function settleCriteria(
  journal: Journal,
  actions: readonly Action[],
  evaluator: Evaluator,
): Promise<Outcome | undefined> {
  const [{ state }, settings] = [journal, settingsAfter(actions)];
  if (settings.kind === 'loop' || settings.condition === '') return undefined;
  const last = (test: (action: Action) => boolean): number => actions.findLast(test)?.number ?? 1;
  const lastWord = last(({ kind }) => kind === 'say' || kind === 'amend');
  const lastCondition = last((action) => 'changes' in action && action.changes.condition !== undefined);
  // Criteria are drawn up again when the condition changes or, while a question is open, when the user says anything.
  if (!state.criteria || state.criteria.action < (state.criteria.question === null ? lastCondition : lastWord)) {
    const result = await evaluator.ask(criteriaRequest(settings, state.remarks, Math.max(lastWord, lastCondition)));
    if ('kind' in result) return result;
    journal.append({ type: 'criteria', criteria: result.answer });
  }
  const question = state.criteria?.question;
  return question ? putQuestion(journal, `criteria ${state.criteria?.action}`, question) : undefined;
}

const idOf = ({ result }: PastCheck): string => `check ${oneLine(result.command, 200)}`;

function cannotStart({ result, output }: PastCheck): string {
  return (
    `The check \`${oneLine(result.command, 200)}\` cannot start (exit ${result.exitCode}): ${oneLine(output.slice(-300), 300)}\n` +
    'Replace it with `goal amend --check "COMMAND"`. If the work is meant to make it runnable, or you have fixed it, answer with `goal say "go on"`.'
  );
}
