import type { z } from 'zod';
import type { Outcome } from '../../workflows/state/after-report.js';
import { type Conversation, textOf } from '../journal/conversation.js';
import type { Evidence, Role } from '../journal/entries.js';
import type { Journal } from '../journal/journal.js';
import { canAfford, modelFor } from '../model/budget.js';
import type { Model } from '../model/model.js';
import type { Settings } from '../store/settings.js';
import type { Control } from '../tools/control.js';
import { definitionsOf, type Tools } from '../tools/tool.js';
import { answerToolCall } from './tool-calls.js';

/** A question for the evaluator model, in a conversation of its own. */
export interface EvaluatorRequest<Answer> {
  /** Names what is asked. A conversation on the same topic is taken up where it stopped; any other is dropped. */
  topic: string;
  system: string;
  /** `room` is the share of its usual length that the prompt may take. */
  prompt(room: number): Promise<{ text: string; evidence?: Evidence[] }>;
  tools: Tools;
  format: Record<string, unknown>;
  answer: z.ZodType<Answer>;
}

type Judge = Exclude<Role, 'work'>;

/**
 * `maxContextTokens` is the size beyond which tool calls are refused. `wantedRequests` is how many requests the budget
 * should be able to pay for, before evidence is left out to make them cheaper.
 */
const LIMITS = {
  evaluator: { maxSteps: 5, maxTokens: 8000, maxContextTokens: 28_000, wantedRequests: 1 },
  audit: { maxSteps: 30, maxTokens: 16_000, maxContextTokens: 100_000, wantedRequests: 4 },
};
const MAX_BAD_ANSWERS = 3;
/** The context in which a prompt of the usual length fits, together with what the evaluator's tools return. */
const USUAL_CONTEXT_TOKENS = 60_000;
/** What a step is expected to add to the conversation. */
const STEP_TOKENS = 4000;
const MIN_ROOM = 1 / 16;
const ANSWER_NOW = 'You have no tool calls left. Answer now, from what you have seen.';

/** Asks a judging model, and answers its tool calls, until it gives an answer of the right shape. */
export class Evaluator {
  constructor(
    private readonly role: Judge,
    private readonly journal: Journal,
    private readonly settings: Settings,
    private readonly model: Model,
    private readonly control: Control,
  ) {}

  async ask<Answer>(request: EvaluatorRequest<Answer>): Promise<{ answer: Answer; evidence: Evidence[] } | Outcome> {
    const { journal, role } = this;
    const { conversations, provider } = journal.state;
    for (;;) {
      const interruption = this.control.interruption();
      if (interruption) return interruption;
      const conversation = conversations[role];
      const call = conversation?.openCalls[0];
      if (conversation?.topic !== request.topic) await this.begin(request);
      else if (provider[role].badAnswers >= MAX_BAD_ANSWERS) return cannotAnswer(role, conversation);
      else if (conversation.flaw) await this.begin(request);
      else if (call && conversation.replies <= LIMITS[role].maxSteps) {
        const hasRoom =
          conversation.estimatedTokens <= Math.min(LIMITS[role].maxContextTokens, this.contextTokens() * 0.7);
        await answerToolCall(journal, role, hasRoom ? request.tools : undefined, call, conversation);
      } else if (conversation.reply || conversation.overflowed) {
        const read = readAnswer(conversation, request.answer);
        if ('answer' in read) return { answer: read.answer, evidence: conversation.evidence };
        journal.append({ type: 'fallback', role, fallback: 'ask_again', why: read.flaw });
      } else {
        const outcome = await this.send(conversation, request.format);
        if (outcome) return outcome;
      }
    }
  }

  private async begin<Answer>(request: EvaluatorRequest<Answer>): Promise<void> {
    const { journal, role } = this;
    const opening = {
      topic: request.topic,
      system: request.system,
      tools: await definitionsOf(request.tools),
    };
    const { addedTokens, tooLongCount } = journal.state.provider[role];
    const isAffordable = (text: string): boolean =>
      this.canAfford((Buffer.byteLength(JSON.stringify([opening, text])) + addedTokens) * LIMITS[role].wantedRequests);
    let room = Math.min(1, this.contextTokens() / USUAL_CONTEXT_TOKENS) / 2 ** Math.min(tooLongCount, 4);
    let prompt = await request.prompt(room);
    // Near the cost cap, a verdict on less evidence is better than a last turn that nobody judged.
    while (room > MIN_ROOM && !isAffordable(prompt.text)) prompt = await request.prompt((room /= 2));
    journal.append({ type: 'conversation', role, ...opening, ...prompt });
  }

  private async send(conversation: Conversation, format: Record<string, unknown>): Promise<Outcome | undefined> {
    const { journal, role } = this;
    const { maxSteps, maxTokens } = LIMITS[role];
    const { badAnswers } = journal.state.provider[role];
    const tokens = conversation.mostTokens(modelFor(role, this.settings));
    // Without this, a request that cannot be paid for would leave "answer now" in a conversation that is later resumed.
    if (!this.canAfford(tokens)) return { kind: 'out_of_budget' };
    const isLastAffordable = !this.canAfford(2 * conversation.estimatedTokens + STEP_TOKENS);
    // An audit that could run nothing would be no audit.
    if (isLastAffordable && role === 'audit' && conversation.isFresh) return { kind: 'out_of_budget' };
    const mustAnswer = conversation.replies >= maxSteps || isLastAffordable;
    if (mustAnswer) journal.append({ type: 'message', role, text: ANSWER_NOW });
    // Fetching the model's output limit would delay every goal's first request, so the evaluator starts without it.
    const limit =
      role === 'evaluator' && badAnswers === 0 ? maxTokens : (await this.model.limits(role)).maxOutputTokens;
    this.control.doing(`waiting for the ${role}`);
    return this.model.request({
      role,
      conversation,
      maxTokens: Math.min(limit, maxTokens * 2 ** badAnswers),
      ...(mustAnswer && { tool_choice: { type: 'none' } }),
      output_config: { format: { type: 'json_schema', schema: format } },
    });
  }

  private canAfford(inputTokens: number): boolean {
    return canAfford(this.role, inputTokens, this.settings, this.journal.state.usage);
  }

  private contextTokens(): number {
    return this.settings.models[modelFor(this.role, this.settings)]?.contextTokens ?? Infinity;
  }
}

function readAnswer<Answer>(
  { reply, overflowed }: Conversation,
  schema: z.ZodType<Answer>,
): { answer: Answer } | { flaw: string } {
  if (overflowed || !reply) return { flaw: 'its prompt was too long' };
  if (reply.stop !== 'stop') return { flaw: `its reply stopped with ${reply.why}` };
  // Without structured output the object often comes in a code fence, or after a sentence.
  const text = textOf(reply.content);
  try {
    return { answer: schema.parse(JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1))) };
  } catch {
    return { flaw: 'its reply was not the JSON that was asked for' };
  }
}

function cannotAnswer(role: Judge, { flaw }: Conversation): Outcome {
  return {
    kind: 'blocked',
    reason: `The ${role} could not answer in ${MAX_BAD_ANSWERS} tries: ${flaw}. \`goal resume\` tries again, and takes --${role}-model.`,
  };
}
