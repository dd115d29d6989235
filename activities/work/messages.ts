// What the working model is told between its own replies.
import { checkResultText, hasPassed } from '../../workflows/state/decision.js';
import { paragraphs } from '../../workflows/words.js';
import { headAndTail, lastRemarks } from '../util/excerpts.js';
import type { Action } from '../store/actions.js';
import { textOf } from '../journal/conversation.js';
import type { PastCheck } from '../journal/evaluation-log.js';
import type { JournalState } from '../journal/state.js';
import { changesAccess, type Settings } from '../store/settings.js';
import { UNATTENDED } from './system-prompt.js';

const CHECK_OUTPUT_CHARS = 8000;

const LAST_CHANCE = `Several turns have brought no progress, and one more will end the goal as stalled. Your explanation of the problem is probably wrong. Name three other explanations, test each with a command, and act on what you find.`;

/** The first message of a conversation. The goal comes from the settings, so no summary can lose it. */
export function conversationOpening(state: JournalState, settings: Settings, earlierWork: string): string {
  const uncommitted = state.context?.uncommitted;
  return paragraphs(
    goalStatement(state, settings),
    uncommitted &&
      `These changes were uncommitted when you began (git status). They are the user's: do not discard them, and commit them only if the goal asks you to.\n${uncommitted}`,
    earlierWork,
    state.remarks.length > 0 && 'What the user has said since setting the goal, oldest first:',
    ...lastRemarks(state.remarks, 40_000).map(userMessage),
    ...state.untold.filter(({ kind }) => kind === 'restore').map(updateOn),
    usersFiles(state),
  );
}

export function turnOpening(state: JournalState, settings: Settings, turn: number): string {
  const body = (...parts: (string | false | undefined)[]): string =>
    `<turn number="${turn}">\n${paragraphs(placeInTurn(state, turn), ...parts)}\n</turn>`;
  if (settings.kind === 'loop') return body(`It is ${new Date().toISOString()}.`, settings.condition);

  const last = state.evaluation.last;
  if (!last) {
    const baseline = checkReports(
      state.evaluation.baseline.filter(({ result, isLate }) => !isLate && settings.checks.includes(result.command)),
    );
    return body(baseline && `The checks, before any work:\n${baseline}`, 'Work until the goal is met.');
  }
  const { outcome, reason, missing } = last.verdict.ruling;
  const { strikes } = state.goal;
  return body(
    outcome === 'not_met'
      ? `The goal is not met yet. ${reason}`
      : `The user has reopened the goal. The last verdict: ${reason}`,
    !reason.includes(missing) && `Missing: ${missing}`,
    checkReports(last.checks.filter(({ result }) => !hasPassed(result))),
    outcome === 'not_met' && last.verdict.evaluation.audited && auditReport(state, missing),
    strikes > 0 && strikes + 1 === settings.caps.stall && LAST_CHANCE,
    settings.condition ? `Work until this is true: ${settings.condition}` : 'Work until the checks pass.',
  );
}

/** What the user has said and done since the model was last told. */
export function updatesForModel(state: JournalState, settings: Settings): string {
  const { untold } = state;
  const changed = untold.flatMap((action) => ('changes' in action ? action.changes : []));
  const isAmended = changed.some(({ condition, checks, protect }) => (condition ?? checks ?? protect) !== undefined);
  return paragraphs(
    ...untold.map(updateOn),
    usersFiles(state),
    isAmended && `The user has amended the goal. It is now:\n${goalStatement(state, settings)}`,
    changed.some(({ protect }) => protect) &&
      'If you have already changed a protected file, put it back as you found it.',
    changed.some(changesAccess) && accessUpdate(settings),
    changed.some(({ unattended }) => unattended !== undefined) &&
      (settings.unattended
        ? UNATTENDED
        : 'The user is within reach again: you need not put off a question or an approval.'),
  );
}

/** The system prompt of a conversation is fixed, so it still tells of the old access. */
function accessUpdate({ passEnv, read, write, network, sandbox }: Settings): string {
  return [
    'The user has changed what commands and checks can reach or use. Try again what failed for lack of access, memory or room. From now on:',
    sandbox ? 'Commands run in the sandbox.' : 'Commands run without a sandbox.',
    passEnv.length > 0 && `Variables let in: ${passEnv.join(', ')}`,
    read.length > 0 && `Also readable: ${read.join(', ')}`,
    write.length > 0 && `Also writable: ${write.join(', ')}`,
    network ? 'The network can be reached.' : 'There is no network, apart from localhost.',
  ]
    .filter(Boolean)
    .join('\n');
}

function usersFiles({ usersChanges }: JournalState): string | undefined {
  if (usersChanges.untold.size === 0) return undefined;
  const names = [...usersChanges.untold].map((path) => JSON.stringify(path)).join(', ');
  return `The user works in this checkout too, and has changed, added or deleted ${names}${usersChanges.hasMore ? ' and more' : ''}. These changes are theirs: do not discard them, and commit them only if the goal asks you to. Read such a file again before you change it. Results from before these changes no longer count as evidence.`;
}

function placeInTurn(state: JournalState, turn: number): string | undefined {
  if (state.turn.number === turn && state.turn.steps > 0) {
    return 'You are partway through this turn: go on from your earlier work, and do not repeat it. The turn began as follows.';
  }
  return state.turn.ended === 'step_limit' ? 'Your last turn was ended at its limit of steps.' : undefined;
}

function updateOn(action: Action): string | undefined {
  if (action.kind === 'say') return userMessage(action.text);
  if (action.kind !== 'restore') return undefined;
  return `The user put files of the workspace back, to "${action.checkpoint}". Look again before you rely on what you remember of them.`;
}

function goalStatement(state: JournalState, settings: Settings): string {
  const list = (heading: string, items: readonly string[]): string | false =>
    items.length > 0 && `${heading}\n${items.map((item) => `- ${item}`).join('\n')}`;
  if (settings.kind === 'loop') return `<task>\n${settings.condition}\n</task>`;
  const criteria = state.criteria?.criteria ?? [];
  return paragraphs(
    `<goal>\n${settings.condition || 'Make the checks pass, by fixing what they find.'}\n</goal>`,
    list(
      "The evaluator will want evidence for each of these, though the goal's own words come first:",
      criteria.map(({ id, text }) => `${id}: ${text}`),
    ),
    list('These checks run after each turn, and must all exit 0:', settings.checks),
    list('Files that match these patterns must end exactly as they began:', settings.protect),
  );
}

/** The audit's commands that bear on its refusal: those that it pointed to or that failed, or else its last. */
function auditReport({ evaluation: { auditResults, last } }: JournalState, missing: string): string | undefined {
  const ofUnmet = last?.verdict.ruling.criteria.flatMap(({ met, evidence }) => (met ? [] : evidence)) ?? [];
  const named = new Set([...ofUnmet, ...(missing.match(/\bE\d+\b/g) ?? [])]);
  const telling = auditResults.filter(({ evidence, ran }) => named.has(evidence?.id ?? '') || ran?.exitCode !== 0);
  const shown = telling.length > 0 ? telling.slice(-3) : auditResults.slice(-1);
  if (shown.length === 0) return undefined;
  const outputs = shown.map(
    ({ content }) => `<output>\n${headAndTail(textOf(content), CHECK_OUTPUT_CHARS / 2)}\n</output>`,
  );
  return `An audit ran commands in a copy of the workspace, which is now gone. Fix the cause of what they show, not only these cases:\n${outputs.join('\n')}`;
}

function checkReports(checks: readonly PastCheck[]): string {
  const report = ({ result, output }: PastCheck): string => {
    const shown = hasPassed(result) ? '' : headAndTail(output.trim(), CHECK_OUTPUT_CHARS / checks.length);
    return `\`${result.command}\` ${checkResultText(result)}${shown && `:\n<output>\n${shown}\n</output>`}`;
  };
  return checks.map(report).join('\n');
}

const userMessage = (text: string): string => `<user_message>\n${text}\n</user_message>`;
