import { z } from 'zod';
import type { Criterion } from '../../workflows/state/goal.js';
import { duration, oneLine, paragraphs } from '../../workflows/words.js';
import type { Criteria } from '../journal/entries.js';
import { jsonSchemaOf } from '../model/params.js';
import type { Remark } from '../journal/state.js';
import type { Settings } from '../store/settings.js';
import type { Tool } from '../tools/tool.js';
import { testPermissionsIn } from './test-changes/permissions.js';
import { lastRemarks } from '../util/excerpts.js';
import type { EvaluatorRequest } from './evaluator.js';

const SYSTEM = `A user has stated a goal for a software project and is about to walk away. A model with a shell in the project will work on it, and after each turn you will judge it, from command output, file changes and the files themselves. First, turn the user's condition into the criteria that you will judge by.

Write as few criteria as cover the whole condition, usually one to five. But if it points to a list in the project, such as a backlog, a plan or a specification, read that first, and write one criterion for each open item, up to 100. Each criterion is one statement that evidence could show to be true or false. Keep the user's names, paths and numbers, and add no requirement of your own. An "end_state" must hold when the work is done. A "constraint" must hold along the way, such as "no test is removed". Where the condition asks a question and names no file for the reply, use the kind "answer": the worker answers in its closing message.

The condition is not provable only if no evidence could ever settle it ("make it better"), or if it must plainly take longer than the time cap ("no errors for a week"). You can read and search the project; do so only if the condition cannot be understood without it. Something that the worker can find out is no reason to ask. Asking stops all work until the user returns, so when a sensible reading exists, take it.

Answer with one JSON object:
- "provable": boolean
- "question": if not provable, one short question for the user that proposes a provable wording or a longer cap; else ""
- "criteria": a list of {"text", "kind": "end_state", "constraint" or "answer"}
- "withdrawn": the ids of earlier criteria that the user has plainly taken back; usually []
- "mayDropTests": true only if the user asks for or agrees to tests being removed, replaced or skipped, or for code to be removed that tests may cover
- "mayEditTests": true only if the user asks for or allows changes to tests or to what runs them (write or port tests, fix a flaky test, a build script or CI); false if they only ask that tests pass, even where the work will force a test to be updated`;

const KINDS = ['end_state', 'constraint', 'answer'] as const;
const MAX_CRITERIA = 100;

const FORMAT = jsonSchemaOf(
  z.object({
    provable: z.boolean(),
    question: z.string(),
    criteria: z.array(z.object({ text: z.string(), kind: z.enum(KINDS) })),
    withdrawn: z.array(z.string()),
    mayDropTests: z.boolean(),
    mayEditTests: z.boolean(),
  }),
);

const ANSWER = z.object({
  provable: z.boolean(),
  question: z.string().nullish(),
  criteria: z.array(z.object({ text: z.string().trim().min(1), kind: z.string().optional() })),
  withdrawn: z.array(z.string()).optional(),
  mayDropTests: z.boolean().optional(),
  mayEditTests: z.boolean().optional(),
});

type Answer = z.infer<typeof ANSWER>;

const ONLY_ADDITIONS =
  'These criteria stand, and work is under way. The user has said more since. List only the criteria that their words add: one for each further thing that must be true at the end. A hint, an answer or advice on how to work adds none, so the list is often empty. It is provable.';

/**
 * `action` is the number of the last action that the criteria take into account. With `standing`, the request is only for
 * what the user's remarks add to those criteria.
 */
export function criteriaRequest(
  settings: Settings,
  remarks: readonly Remark[],
  { action, standing, tools }: { action: number; standing: Criteria | undefined; tools: Tool[] },
): EvaluatorRequest<Criteria> {
  const said = lastRemarks(remarks, 6000);
  const text = paragraphs(
    `<condition>\n${settings.condition || 'The commands below pass.'}\n</condition>`,
    said.length > 0 && `<later_words_of_the_user>\n${said.join('\n\n')}\n</later_words_of_the_user>`,
    settings.checks.length > 0 && `These commands must also pass, which code enforces:\n${settings.checks.join('\n')}`,
    `Time cap: ${settings.caps.timeMs === null ? 'none' : duration(settings.caps.timeMs)}.`,
    standing &&
      `<criteria>\n${standing.criteria.map(({ id, text }) => `${id}: ${text}`).join('\n')}\n</criteria>\n\n${ONLY_ADDITIONS}`,
  );
  const answer = standing
    ? ANSWER.transform((given) => extended(standing, given, remarks))
    : ANSWER.refine(({ provable, criteria }) => !provable || criteria.length > 0).transform((given) =>
        firstCriteria(given, settings.condition),
      );
  return {
    topic: `criteria ${action}`,
    system: SYSTEM,
    prompt: async () => ({ text }),
    tools,
    format: FORMAT,
    answer: answer.transform((criteria) => ({ ...criteria, action })),
  };
}

function firstCriteria(
  { provable, question, criteria, mayDropTests, mayEditTests }: Answer,
  condition: string,
): Omit<Criteria, 'action'> {
  const inWords = testPermissionsIn(condition);
  const kinded = withKinds(criteria, /[?？]$/.test(condition) ? 'answer' : 'end_state');
  // Doing nothing would satisfy a list of only constraints, so in that case each is treated as an end state.
  const wanted = kinded.every(({ kind }) => kind === 'constraint')
    ? kinded.map(({ text }) => ({ text, kind: 'end_state' as const }))
    : kinded;
  return {
    criteria: provable ? numbered(wanted, 0) : [],
    mayDropTests: mayDropTests ?? inWords.mayDropTests,
    mayEditTests: mayEditTests ?? inWords.mayEditTests,
    question: provable ? null : oneLine(question ?? '', 1500) || 'What result would show that this goal is done?',
  };
}

/** Criteria keep their ids, and go only if they are withdrawn by name. A goal's last one cannot be withdrawn. */
function extended(standing: Criteria, answer: Answer, remarks: readonly Remark[]): Criteria {
  const inWords = testPermissionsIn(remarks.map(({ text }) => text).join('\n'));
  const added = withKinds(answer.criteria, 'end_state').filter(
    ({ text }) => !standing.criteria.some((old) => old.text === text),
  );
  const lastNumber = Number(standing.criteria.at(-1)?.id.slice(1) ?? 0);
  const all = [...standing.criteria, ...numbered(added, lastNumber)];
  const kept = all.filter(({ id }) => !answer.withdrawn?.includes(id));
  return {
    ...standing,
    criteria: kept.length > 0 ? kept : all,
    mayDropTests: standing.mayDropTests || answer.mayDropTests === true || inWords.mayDropTests,
    mayEditTests: standing.mayEditTests || (answer.mayEditTests ?? inWords.mayEditTests),
  };
}

function withKinds(criteria: Answer['criteria'], usual: Criterion['kind']): Omit<Criterion, 'id'>[] {
  return criteria.map(({ text, kind }) => ({
    text: oneLine(text, 600),
    kind: (['constraint', 'answer'] as const).find((known) => known === kind?.toLowerCase()) ?? usual,
  }));
}

/** Beyond the limit, the rest become one criterion, so that none is dropped in silence. */
function numbered(criteria: readonly Omit<Criterion, 'id'>[], after: number): Criterion[] {
  const rest = { text: 'Every further item that the condition covers is done too.', kind: 'end_state' } as const;
  const kept = criteria.length > MAX_CRITERIA ? [...criteria.slice(0, MAX_CRITERIA - 1), rest] : criteria;
  return kept.map((criterion, index) => ({ id: `C${after + index + 1}`, ...criterion }));
}
