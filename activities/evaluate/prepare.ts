import type { Outcome, Task } from '../../workflows/contract.js';
import { oneLine } from '../../workflows/words.js';
import type { PastCheck } from '../journal/round-log.js';
import { putQuestion } from '../session/question.js';
import type { Session } from '../session/session.js';
import { couldNotStart, runChecks } from './checks.js';
import { criteriaInquiry } from './criteria.js';
import { inquire } from './inquiry.js';
import { survey } from './survey.js';

/** Before any work is paid for: the criteria, the checks' baseline, and a look at the project. */
export async function prepare(session: Session, { revision }: Task): Promise<Outcome> {
  const { memory, journal } = session;
  const criteria = settleCriteria(session);
  // These overlap the criteria request. Whatever needs one of them awaits it again, and meets its error then.
  session.snapshots.start().catch(() => undefined);
  void session.limits(session.terms.model);
  const surveyed = memory.survey
    ? undefined
    : survey(session).then((found) => journal.append({ type: 'survey', survey: found }));
  // Neither may still be writing to the journal when the other's error ends the activity.
  await Promise.allSettled([criteria, surveyed]);
  await surveyed;
  const obstacle = await criteria;
  if (obstacle) return obstacle;

  const baseline = await runChecks(session, { baseline: true });
  if (!Array.isArray(baseline)) return baseline;
  const broken = baseline.find((check) => couldNotStart(check) && !memory.answered.has(idOf(check)));
  if (broken) return putQuestion(session, idOf(broken), cannotStart(broken));
  return {
    kind: 'prepared',
    revision,
    criteria: memory.criteria?.criteria ?? [],
    baseline: baseline.map(({ result }) => result),
  };
}

async function settleCriteria(session: Session): Promise<Outcome | undefined> {
  const { memory, mandate, terms, journal } = session;
  if (terms.kind === 'loop' || terms.condition === '') return undefined;
  // Once the criteria stand only a new condition moves them. Until then, any word from the user may be the answer.
  const lastWord = (): number => mandate.grants.findLast(({ kind }) => kind === 'say' || kind === 'amend')?.number ?? 1;
  const wanted = memory.criteria?.question === null ? mandate.conditionRevision : lastWord();
  if (!memory.criteria || memory.criteria.grant < wanted) {
    const grant = (): number => Math.max(lastWord(), mandate.conditionRevision);
    const result = await inquire(session, criteriaInquiry(session, grant));
    if ('kind' in result) return result;
    journal.append({ type: 'criteria', criteria: { ...result.answer, grant: grant() } });
  }
  const question = memory.criteria?.question;
  return question ? putQuestion(session, `criteria ${memory.criteria?.grant}`, question) : undefined;
}

const idOf = ({ result }: PastCheck): string => `check ${oneLine(result.command, 200)}`;

function cannotStart({ result, output }: PastCheck): string {
  return (
    `The check \`${oneLine(result.command, 200)}\` cannot start (exit ${result.exitCode}): ${oneLine(output.slice(-300), 300)}\n` +
    'Replace it with `goal amend --check "COMMAND"`. If the work is meant to make it runnable, or you have mended it, answer with `goal say "go on"`.'
  );
}
