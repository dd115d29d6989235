import type { Outcome } from '../../workflows/state/after-report.js';
import { hasPassed } from '../../workflows/state/decision.js';
import type { BaselineResult } from '../../workflows/state/goal.js';
import { oneLine, withheldAdvice } from '../../workflows/words.js';
import type { Criteria, ProjectContext } from '../journal/entries.js';
import type { PastCheck } from '../journal/evaluation-log.js';
import type { Journal } from '../journal/journal.js';
import { namedIn, withheldVariables } from '../sandbox/secrets/wanted.js';
import { withheldFiles } from '../sandbox/secrets/withheld.js';
import type { SandboxPolicy } from '../sandbox/shell/types.js';
import { type Action, settingsAfter } from '../store/actions.js';
import { putQuestion } from '../tools/question.js';
import type { Tool } from '../tools/tool.js';
import type { TurnCheckpoints } from '../tools/workspace/turn-checkpoints.js';
import { type Checks, couldNotStart } from './checks.js';
import { criteriaRequest } from './criteria.js';
import type { Evaluator } from './evaluator.js';
import type { ProtectedFiles } from './protect/protected-files.js';

interface Parts {
  journal: Journal;
  actions: readonly Action[];
  evaluator: Evaluator;
  /** The evaluator's tools for reading the workspace. */
  tools: Tool[];
  checks: Checks;
  checkpoints: TurnCheckpoints;
  protectedFiles: ProtectedFiles;
  policy: SandboxPolicy;
  readContext: () => Promise<ProjectContext>;
}

const NO_CRITERIA: Criteria = { action: 1, criteria: [], mayDropTests: false, mayEditTests: false, question: null };

/** Before any work is paid for, and after the user has amended the goal or said more: the criteria, the checks' baseline, and a look at the project. */
export async function prepare({
  journal,
  actions,
  evaluator,
  tools,
  checks,
  checkpoints,
  protectedFiles,
  policy,
  readContext,
}: Parts): Promise<Outcome> {
  const { state } = journal;
  const criteria = settleCriteria(journal, actions, evaluator, tools);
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

  await protectedFiles.add(settingsAfter(actions).protect);
  if (state.goal.settings.checks.length > 0) await checkpoints.start();
  const baseline = await checks.run({ baseline: true });
  if (!Array.isArray(baseline)) return baseline;
  const broken = baseline.find((check) => couldNotStart(check) && !state.answered.has(idOf(check)));
  if (broken) {
    const { withheld } = await withLacks(broken, policy);
    return putQuestion(journal, idOf(broken), cannotStart(broken, withheld && withheldAdvice(state.goal.id, withheld)));
  }
  const { revision } = state.goal;
  return {
    kind: 'prepared',
    revision,
    criteria: state.criteria?.criteria ?? [],
    baseline: await Promise.all(baseline.map((check) => withLacks(check, policy))),
  };
}

async function settleCriteria(
  journal: Journal,
  actions: readonly Action[],
  evaluator: Evaluator,
  tools: Tool[],
): Promise<Outcome | undefined> {
  const [{ state }, settings] = [journal, settingsAfter(actions)];
  if (settings.kind === 'loop') return undefined;
  const last = (test: (action: Action) => boolean): number => actions.findLast(test)?.number ?? 1;
  const lastCondition = last((action) => 'changes' in action && action.changes.condition !== undefined);
  const { criteria = settings.condition === '' ? NO_CRITERIA : undefined } = state;
  // A new condition gets new criteria, as does one that was put to the user. Otherwise their words can only add to them.
  const isOpen = !criteria || criteria.question !== null;
  const standing = isOpen || criteria.action < lastCondition ? undefined : criteria;
  const action = Math.max(
    lastCondition,
    last(({ kind }) => kind === 'say' || (isOpen && kind === 'amend')),
  );
  if (!criteria || criteria.action < action) {
    const result = await evaluator.ask(criteriaRequest(settings, state.remarks, { action, standing, tools }));
    if ('kind' in result) return result;
    journal.append({ type: 'criteria', criteria: result.answer });
  }
  const question = state.criteria?.question;
  return question ? putQuestion(journal, `criteria ${state.criteria?.action}`, question) : undefined;
}

async function withLacks({ result, output }: PastCheck, policy: SandboxPolicy): Promise<BaselineResult> {
  if (hasPassed(result)) return result;
  const inFiles = policy.sandbox ? (await withheldFiles(policy)).flatMap(({ names }) => names) : [];
  const names = [
    ...withheldVariables(policy.env, policy.passEnv),
    ...inFiles.filter((name) => !policy.passEnv.includes(name)),
  ];
  const withheld = namedIn(`${result.command}\n${output}`, names);
  return withheld.length > 0 ? { ...result, withheld } : result;
}

const idOf = ({ result }: PastCheck): string => `check ${oneLine(result.command, 200)}`;

function cannotStart({ result, output }: PastCheck, advice: string | undefined): string {
  return (
    `The check \`${oneLine(result.command, 200)}\` cannot start (exit ${result.exitCode}):\n${output
      .trim()
      .slice(-300)
      .replace(/\n\s*\n/g, '\n')}\n` +
    (advice ? `${advice}\n` : '') +
    'Replace it with `goal amend --check "COMMAND"`. If the work is meant to make it runnable, or you have fixed it, answer with `goal say "go on"`.'
  );
}
