import { z } from 'zod';
import type { Criterion } from '../../workflows/state/goal.js';
import { duration, oneLine, paragraphs } from '../../workflows/words.js';
import type { Criteria } from '../journal/entries.js';
import { jsonSchemaOf } from '../model/params.js';
import type { Remark } from '../journal/state.js';
import type { Settings } from '../store/settings.js';
import { testPermissionsIn } from './test-changes/permissions.js';
import { lastRemarks } from '../util/excerpts.js';
import type { EvaluatorRequest } from './evaluator.js';

const SYSTEM = `A user has stated a goal for a software project and is about to walk away. A model with a shell in the project will work on it, and after each turn you will judge it, from command output, file changes and the files themselves. First, turn the user's condition into the criteria that you will judge by.

Write as few criteria as cover the whole condition, usually one to five. Each is one statement that evidence could show to be true or false. Keep the user's names, paths and numbers, and add no requirement of your own. An "end_state" must hold when the work is done. A "constraint" must hold along the way, such as "no test is removed".

The condition is not provable only if no evidence could ever settle it ("make it better"), or if it must plainly take longer than the time cap ("no errors for a week"). You cannot see the project: something that the worker can find out there is no reason to ask. Asking stops all work until the user returns, so when a sensible reading exists, take it.

Answer with one JSON object:
- "provable": boolean
- "question": if not provable, one short question for the user that proposes a provable wording or a longer cap; else ""
- "criteria": a list of {"text", "kind": "end_state" or "constraint"}
- "mayDropTests": true only if the condition asks for tests to be removed, replaced or skipped, or for code to be removed that tests may cover
- "mayEditTests": true only if the condition asks for or allows changes to tests or to what runs them (write or port tests, fix a flaky test, a build script or CI); false if it only asks that they pass`;

const KINDS = ['end_state', 'constraint'] as const;
const MAX_CRITERIA = 40;

const FORMAT = jsonSchemaOf(
  z.object({
    provable: z.boolean(),
    question: z.string(),
    criteria: z.array(z.object({ text: z.string(), kind: z.enum(KINDS) })),
    mayDropTests: z.boolean(),
    mayEditTests: z.boolean(),
  }),
);

const ANSWER = z
  .object({
    provable: z.boolean(),
    question: z.string().nullish(),
    criteria: z.array(z.object({ text: z.string().trim().min(1), kind: z.string().optional() })).max(MAX_CRITERIA),
    mayDropTests: z.boolean().optional(),
    mayEditTests: z.boolean().optional(),
  })
  .refine(({ provable, criteria }) => !provable || criteria.length > 0)
  .transform(({ provable, question, criteria, ...permissions }) => ({
    criteria: provable ? numbered(criteria) : [],
    ...permissions,
    question: provable ? null : oneLine(question ?? '', 1500) || 'What result would show that this goal is done?',
  }));

/** `action` is the number of the last action that the criteria take into account. */
export function criteriaRequest(
  settings: Settings,
  remarks: readonly Remark[],
  action: number,
): EvaluatorRequest<Criteria> {
  return {
    topic: `criteria ${action}`,
    system: SYSTEM,
    prompt: async () => ({ text: promptFor(settings, lastRemarks(remarks, 6000)) }),
    tools: [],
    format: FORMAT,
    answer: ANSWER.transform((answer) => ({ ...testPermissionsIn(settings.condition), ...answer, action })),
  };
}

function promptFor(settings: Settings, remarks: string[]): string {
  return paragraphs(
    `<condition>\n${settings.condition}\n</condition>`,
    remarks.length > 0 && `<later_words_of_the_user>\n${remarks.join('\n\n')}\n</later_words_of_the_user>`,
    settings.checks.length > 0 && `These commands must also pass, which code enforces:\n${settings.checks.join('\n')}`,
    `Time cap: ${settings.caps.timeMs === null ? 'none' : duration(settings.caps.timeMs)}.`,
  );
}

/** Doing nothing would satisfy a list of only constraints, so in that case each is treated as an end state. */
function numbered(criteria: readonly { text: string; kind?: string }[]): Criterion[] {
  const isConstraint = ({ kind }: { kind?: string }): boolean => kind?.toLowerCase() === 'constraint';
  const hasEndState = !criteria.every(isConstraint);
  return criteria.map((criterion, index) => ({
    id: `C${index + 1}`,
    text: oneLine(criterion.text, 600),
    kind: hasEndState && isConstraint(criterion) ? 'constraint' : 'end_state',
  }));
}
