import type { z } from 'zod';
import type { Outcome } from '../../workflows/state/after-report.js';
import { type Conversation, textOf } from '../journal/conversation.js';
import type { Evidence } from '../journal/entries.js';
import type { Journal } from '../journal/journal.js';
import { canAfford } from '../model/budget.js';
import type { Model } from '../model/model.js';
import type { Settings } from '../store/settings.js';
import type { Control } from '../tools/control.js';
import type { Tool } from '../tools/tool.js';
import { answerToolCall } from './evaluator-tools.js';

/** A question for the evaluator model, in a conversation of its own. */
export interface EvaluatorRequest<Answer> {
  /** Names what is asked. A conversation on the same topic is taken up where it stopped; any other is dropped. */
  topic: string;
  system: string;
  /** `room` is the share of its usual length that the prompt may take. */
  prompt(room: number): Promise<{ text: string; evidence?: Evidence[] }>;
  tools: Tool[];
  format: Record<string, unknown>;
  answer: z.ZodType<Answer>;
}

const MAX_BAD_ANSWERS = 3;
const MAX_TOOL_STEPS = 5;
const MAX_TOKENS = 8000;
/** The context in which a prompt of the usual length fits, together with what the evaluator's tools return. */
const USUAL_CONTEXT_TOKENS = 60_000;
const MIN_ROOM = 1 / 16;
const ANSWER_NOW = 'You have no tool calls left. Answer now, from what you have seen.';

/** Asks the evaluator model, and answers its tool calls, until it gives an answer of the right shape. */
export class Evaluator {
  constructor(
    private readonly journal: Journal,
    private readonly settings: Settings,
    private readonly model: Model,
    private readonly control: Control,
  ) {}

  async ask<Answer>(request: EvaluatorRequest<Answer>): Promise<{ answer: Answer; evidence: Evidence[] } | Outcome> {
    const { journal } = this;
    const { conversations, provider } = journal.state;
    for (;;) {
      const interruption = this.control.interruption();
      if (interruption) return interruption;
      const conversation = conversations.evaluator;
      const call = conversation?.openCalls[0];
      if (conversation?.topic !== request.topic) await this.begin(request);
      else if (provider.evaluator.badAnswers >= MAX_BAD_ANSWERS) return cannotAnswer(conversation);
      else if (conversation.flaw) await this.begin(request);
      else if (call && conversation.replies <= MAX_TOOL_STEPS)
        await answerToolCall(journal, request.tools, call, conversation);
      else if (conversation.reply || conversation.overflowed) {
        const read = readAnswer(conversation, request.answer);
        if ('answer' in read) return { answer: read.answer, evidence: conversation.evidence };
        journal.append({ type: 'fallback', role: 'evaluator', fallback: 'ask_again', why: read.flaw });
      } else {
        const outcome = await this.send(conversation, request.format);
        if (outcome) return outcome;
      }
    }
  }

  private async begin<Answer>(request: EvaluatorRequest<Answer>): Promise<void> {
    const { settings, journal } = this;
    const opening = {
      topic: request.topic,
      system: request.system,
      tools: request.tools.map((tool) => tool.definition),
    };
    const { addedTokens, tooLongCount } = journal.state.provider.evaluator;
    const isAffordable = (text: string): boolean =>
      canAfford(
        'evaluator',
        Buffer.byteLength(JSON.stringify([opening, text])) + addedTokens,
        settings,
        journal.state.usage,
      );
    const configured = settings.models[settings.evaluatorModel]?.contextTokens ?? Infinity;
    let room = Math.min(1, configured / USUAL_CONTEXT_TOKENS) / 2 ** Math.min(tooLongCount, 4);
    let prompt = await request.prompt(room);
    // Near the cost cap, a verdict on less evidence is better than a last turn that nobody judged.
    while (room > MIN_ROOM && !isAffordable(prompt.text)) prompt = await request.prompt((room /= 2));
    journal.append({ type: 'conversation', role: 'evaluator', ...opening, ...prompt });
  }

  private async send(conversation: Conversation, format: Record<string, unknown>): Promise<Outcome | undefined> {
    const { badAnswers } = this.journal.state.provider.evaluator;
    const mustAnswer = conversation.replies >= MAX_TOOL_STEPS;
    if (mustAnswer) this.journal.append({ type: 'message', role: 'evaluator', text: ANSWER_NOW });
    // Fetching the model's output limit would delay every goal's first request, so it is done only after a bad answer.
    const limit = badAnswers === 0 ? MAX_TOKENS : (await this.model.limits('evaluator')).maxOutputTokens;
    this.control.doing('waiting for the evaluator');
    return this.model.request({
      role: 'evaluator',
      conversation,
      maxTokens: Math.min(limit, MAX_TOKENS * 2 ** badAnswers),
      ...(mustAnswer && { tool_choice: { type: 'none' } }),
      output_config: { format: { type: 'json_schema', schema: format } },
    });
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

function cannotAnswer({ flaw }: Conversation): Outcome {
  return {
    kind: 'blocked',
    reason: `The evaluator could not answer in ${MAX_BAD_ANSWERS} tries: ${flaw}. \`goal resume\` tries again, and takes --evaluator-model.`,
  };
}
