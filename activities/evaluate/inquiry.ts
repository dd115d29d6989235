import type { z } from 'zod';
import type { Outcome } from '../../workflows/contract.js';
import type { Exhibit } from '../journal/entries.js';
import { type Thread, textOf } from '../journal/thread.js';
import { canAfford } from '../model/budget.js';
import { request } from '../model/request.js';
import type { Session } from '../session/session.js';
import type { Tool } from '../tools/tool.js';
import { answerLookUp } from './look-ups.js';

/** A question for the evaluator model, in a conversation of its own. */
export interface Inquiry<Answer> {
  /** Names what is asked. A conversation on the same topic is taken up where it stopped; any other is dropped. */
  topic(): string;
  system: string;
  /** `room` is the share of its usual length that the prompt may take. */
  prompt(room: number): Promise<{ text: string; exhibits?: Exhibit[] }>;
  tools: Tool[];
  format: Record<string, unknown>;
  answer: z.ZodType<Answer>;
}

const MOST_MISFIRES = 3;
const MOST_LOOK_UP_STEPS = 5;
const MAX_TOKENS = 8000;
/** The context in which a prompt of the usual length fits, with its look-ups. */
const USUAL_CONTEXT_TOKENS = 60_000;
const LEAST_ROOM = 1 / 16;
const ANSWER_NOW = 'You have no look-ups left. Answer now, from what you have seen.';

export async function inquire<Answer>(
  session: Session,
  inquiry: Inquiry<Answer>,
): Promise<{ answer: Answer; exhibits: Exhibit[] } | Outcome> {
  const { memory, journal } = session;
  for (;;) {
    const interruption = session.interruption();
    if (interruption) return interruption;
    const thread = memory.threads.evaluator;
    const call = thread?.openCalls[0];
    if (thread?.topic !== inquiry.topic()) await open(session, inquiry);
    else if (memory.provider.evaluator.misfires >= MOST_MISFIRES) return cannotAnswer(thread);
    else if (thread.misfire) await open(session, inquiry);
    else if (call && thread.replies <= MOST_LOOK_UP_STEPS) await answerLookUp(session, inquiry.tools, call, thread);
    else if (thread.reply || thread.overflowed) {
      const answer = readAnswer(thread, inquiry.answer);
      if ('answer' in answer) return { answer: answer.answer, exhibits: thread.exhibits };
      journal.append({ type: 'mend', role: 'evaluator', mend: 'ask_again', why: answer.flaw });
    } else {
      const outcome = await ask(session, thread, inquiry);
      if (outcome) return outcome;
    }
  }
}

async function open<Answer>({ terms, memory, journal }: Session, inquiry: Inquiry<Answer>): Promise<void> {
  const opening = {
    topic: inquiry.topic(),
    system: inquiry.system,
    tools: inquiry.tools.map((tool) => tool.definition),
  };
  const { addedTokens, tooLongCount } = memory.provider.evaluator;
  const isAffordable = (text: string): boolean =>
    canAfford(
      'evaluator',
      Buffer.byteLength(JSON.stringify([opening, text])) + addedTokens,
      terms,
      memory.ledger.usage,
    );
  const configured = terms.models[terms.evaluatorModel]?.contextTokens ?? Infinity;
  let room = Math.min(1, configured / USUAL_CONTEXT_TOKENS) / 2 ** Math.min(tooLongCount, 4);
  let prompt = await inquiry.prompt(room);
  // Near the cost cap, a verdict on less evidence beats a last turn that nobody judged.
  while (room > LEAST_ROOM && !isAffordable(prompt.text)) prompt = await inquiry.prompt((room /= 2));
  journal.append({ type: 'thread', role: 'evaluator', ...opening, ...prompt });
}

async function ask<Answer>(
  session: Session,
  thread: Thread,
  { format }: Inquiry<Answer>,
): Promise<Outcome | undefined> {
  const { misfires } = session.memory.provider.evaluator;
  const mustAnswer = thread.replies >= MOST_LOOK_UP_STEPS;
  if (mustAnswer) session.journal.append({ type: 'message', role: 'evaluator', text: ANSWER_NOW });
  // Looking the limits up would delay every goal's first request, so that waits until more room is wanted.
  const most = misfires === 0 ? MAX_TOKENS : (await session.limits(session.terms.evaluatorModel)).maxOutputTokens;
  session.doing('waiting for the evaluator');
  return request(session, {
    role: 'evaluator',
    thread,
    maxTokens: Math.min(most, MAX_TOKENS * 2 ** misfires),
    ...(mustAnswer && { tool_choice: { type: 'none' } }),
    output_config: { format: { type: 'json_schema', schema: format } },
  });
}

function readAnswer<Answer>(
  { reply, overflowed }: Thread,
  schema: z.ZodType<Answer>,
): { answer: Answer } | { flaw: string } {
  if (overflowed || !reply) return { flaw: 'its prompt was too long' };
  if (reply.fate !== 'stop') return { flaw: `its reply stopped with ${reply.why}` };
  // Without structured output the object often comes in a code fence, or after a sentence.
  const text = textOf(reply.content);
  try {
    return { answer: schema.parse(JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1))) };
  } catch {
    return { flaw: 'its reply was not the JSON that was asked for' };
  }
}

function cannotAnswer({ misfire }: Thread): Outcome {
  return {
    kind: 'blocked',
    reason: `The evaluator could not answer in ${MOST_MISFIRES} tries: ${misfire}. \`goal resume\` tries again, and takes --evaluator-model.`,
  };
}
