import type { Task } from '../../workflows/contract.js';
import { checkResultText, hasPassed } from '../../workflows/judge.js';
import { paragraphs } from '../../workflows/words.js';
import { headAndTail, lastRemarks } from '../evaluate/excerpts.js';
import type { Grant } from '../home/grants.js';
import type { PastCheck } from '../journal/round-log.js';
import type { Session } from '../session/session.js';

const CHECK_OUTPUT_CHARS = 8000;

const LAST_CHANCE = `Several rounds have brought no progress, and one more will end the goal as stalled. Your explanation of the problem is probably wrong. Name three other explanations, test each with a command, and act on what you find.`;

/** The first message of a conversation. The goal comes from the terms, so no summary can lose it. */
export function threadOpening(session: Session, earlierWork: string): string {
  const { memory } = session;
  const uncommitted = memory.survey?.uncommitted;
  return paragraphs(
    goalStatement(session),
    uncommitted &&
      `These changes were uncommitted when you began (git status). They are the user's: do not discard them, and commit them only if the goal asks you to.\n${uncommitted}`,
    earlierWork,
    memory.remarks.length > 0 && 'What the user has said since setting the goal, oldest first:',
    ...lastRemarks(memory.remarks, 40_000).map(userMessage),
    ...memory.unheard.filter(({ kind }) => kind === 'restore').map(newsOf),
    usersFiles(session),
  );
}

export function turnOpening(session: Session, { turn, lastChance }: Task): string {
  const { memory, terms } = session;
  const body = (...parts: (string | false | undefined)[]): string =>
    `<turn number="${turn}">\n${paragraphs(placeInTurn(session, turn), ...parts)}\n</turn>`;
  if (terms.kind === 'loop') return body(`It is ${new Date().toISOString()}.`, terms.condition);

  const last = memory.round.last;
  if (!last) {
    const baseline = checkReports(memory.round.baseline.filter(({ result }) => terms.checks.includes(result.command)));
    return body(baseline && `The checks, before any work:\n${baseline}`, 'Work until the goal is met.');
  }
  const { outcome, reason, missing } = last.verdict.ruling;
  return body(
    outcome === 'not_met'
      ? `The goal is not met yet. ${reason}`
      : `The user has reopened the goal. The last verdict: ${reason}`,
    !reason.includes(missing) && `Missing: ${missing}`,
    checkReports(last.checks.filter(({ result }) => !hasPassed(result))),
    lastChance && LAST_CHANCE,
    terms.condition ? `Work until this is true: ${terms.condition}` : 'Work until the checks pass.',
  );
}

/** What the user has said and done since the model was last told. */
export function newsForModel(session: Session): string {
  const { unheard } = session.memory;
  const isAmended = unheard.some((grant) => 'changes' in grant);
  return paragraphs(
    ...unheard.map(newsOf),
    usersFiles(session),
    isAmended && `The user has amended the goal. It is now:\n${goalStatement(session)}`,
  );
}

function usersFiles({ memory: { usersChanges } }: Session): string | undefined {
  if (usersChanges.untold.size === 0) return undefined;
  const names = [...usersChanges.untold].map((path) => JSON.stringify(path)).join(', ');
  return `The user works in this checkout too, and has changed, added or deleted ${names}${usersChanges.hasMore ? ' and more' : ''}. These changes are theirs: do not discard them, and commit them only if the goal asks you to. Read such a file again before you change it. Results from before these changes no longer count as evidence.`;
}

function placeInTurn({ memory }: Session, turn: number): string | undefined {
  if (memory.turn.number === turn) {
    return 'You are partway through this turn: go on from your earlier work, and do not repeat it. The turn began as follows.';
  }
  return memory.turn.ended === 'step_limit' ? 'Your last turn was ended at its limit of steps.' : undefined;
}

function newsOf(grant: Grant): string | undefined {
  if (grant.kind === 'say') return userMessage(grant.text);
  if (grant.kind !== 'restore') return undefined;
  return `The user put files of the workspace back, to "${grant.checkpoint}". Look again before you rely on what you remember of them.`;
}

function goalStatement({ terms, memory }: Session): string {
  const list = (heading: string, items: readonly string[]): string | false =>
    items.length > 0 && `${heading}\n${items.map((item) => `- ${item}`).join('\n')}`;
  if (terms.kind === 'loop') return `<task>\n${terms.condition}\n</task>`;
  const criteria = memory.criteria?.criteria ?? [];
  return paragraphs(
    `<goal>\n${terms.condition || 'Make the checks pass, by fixing what they find.'}\n</goal>`,
    list(
      "The evaluator will want evidence for each of these, though the goal's own words come first:",
      criteria.map(({ id, text }) => `${id}: ${text}`),
    ),
    list('These checks run after each turn, and must all exit 0:', terms.checks),
    list('Files that match these patterns must end exactly as they began:', terms.protect),
  );
}

function checkReports(checks: readonly PastCheck[]): string {
  const report = ({ result, output }: PastCheck): string => {
    const shown = hasPassed(result) ? '' : headAndTail(output.trim(), CHECK_OUTPUT_CHARS / checks.length);
    return `\`${result.command}\` ${checkResultText(result)}${shown && `:\n<output>\n${shown}\n</output>`}`;
  };
  return checks.map(report).join('\n');
}

const userMessage = (text: string): string => `<user_message>\n${text}\n</user_message>`;
