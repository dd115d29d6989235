import type { ToolUseBlockParam } from '@anthropic-ai/sdk/resources/messages';
import type { Outcome } from '../../../workflows/state/after-report.js';
import { type Conversation, textOf } from '../../journal/conversation.js';
import type { EntryOf } from '../../journal/entries.js';
import type { Journal } from '../../journal/journal.js';
import type { Model } from '../../model/model.js';
import type { SandboxPolicy } from '../../sandbox/shell/types.js';
import type { Settings } from '../../store/settings.js';
import type { Control } from '../../tools/control.js';
import { fitImages } from '../../tools/images/fit-images.js';
import { definitionsOf, runTool, type Tools } from '../../tools/tool.js';
import type { Agent } from '../agent.js';
import { giveLaterInstructions } from '../later-instructions.js';
import { conversationOpening, turnOpening, updatesForModel } from '../messages.js';
import { systemPrompt } from '../system-prompt.js';
import { earlierWork, reasonToSummarise, requestSummary } from './compaction.js';
import { fitResult } from './fit-result.js';
import { maxTokensFor, noteOnReply, obstacleIn } from './step.js';

const MAX_STEPS = 100;
const MAX_SUMMARY_CHARS = 8000;

const LOST_TMP = 'Your private /tmp was emptied when the goal ended: what you had put there is gone.';
const LOST_BACKGROUND = {
  restart: 'The shell was restarted: background processes that you started are gone.',
  checks:
    'Your background processes were stopped before the checks ran again, since they were older than your last edit.',
};

/** The tool loop over the Messages API. The journal alone says what comes next. */
export class BuiltinAgent implements Agent {
  constructor(
    private readonly journal: Journal,
    private readonly settings: Settings,
    private readonly model: Model,
    private readonly tools: Tools,
    private readonly control: Control,
    private readonly policy: SandboxPolicy,
  ) {}

  async work(): Promise<Outcome | undefined> {
    const { state } = this.journal;
    const turn = state.goal.turns + 1;
    while (state.turn.number !== turn || !state.turn.ended) {
      const outcome = this.control.interruption() ?? (await this.advance(turn));
      if (outcome) return outcome;
    }
    return undefined;
  }

  async poll(): Promise<Outcome | undefined> {
    const call = this.journal.state.conversations.work?.openCalls[0];
    return call?.name === 'wait' ? this.answer(call) : undefined;
  }

  /** Does the one thing that is due next. */
  private async advance(turn: number): Promise<Outcome | undefined> {
    const { journal, settings } = this;
    const { state } = journal;
    const conversation = state.conversations.work;
    if (!conversation) return this.beginConversation();
    const [call] = conversation.openCalls;
    if (call) return this.answer(call);
    if (conversation.reply?.stop === 'summary') return this.beginConversation(textOf(conversation.reply.content));

    if (conversation.turn !== turn) {
      const interval = state.turn.number !== turn && settings.everyMs !== null && { afterInterval: true as const };
      journal.append({ type: 'message', role: 'work', turn, ...interval, text: turnOpening(state, settings, turn) });
    } else if (state.turn.loopEnded !== null) this.endTurn('stopped');
    else if (state.untold.length + state.usersChanges.untold.size > 0) {
      journal.append({ type: 'message', role: 'work', hasUpdates: true, text: updatesForModel(state, settings) });
    } else if (conversation.reply?.stop === 'stop') this.endTurn('stopped', textOf(conversation.reply.content));
    else if (state.turn.steps >= MAX_STEPS) this.endTurn('step_limit');
    else {
      const outcome = await this.step(conversation);
      // When the budget runs out, a turn that did some work still ends normally, so that it gets its evaluation.
      if (outcome?.kind !== 'out_of_budget' || state.turn.steps === 0) return outcome;
      this.endTurn('budget');
    }
    return undefined;
  }

  /** Asks the model for its next step, or first for a summary. */
  private async step(conversation: Conversation): Promise<Outcome | undefined> {
    const { journal, settings, model, control } = this;
    const { state } = journal;
    const limits = await model.limits('work');
    const obstacle = obstacleIn(conversation, state.provider.work, settings.model);
    if (obstacle) return { kind: 'blocked', reason: obstacle };
    await giveLaterInstructions(journal, this.policy);
    const reason = reasonToSummarise(conversation, state, settings, limits);
    // The next request counts as having told of lost processes, so a request for a summary must tell of them too.
    const { lostBackgroundTo } = state.commands;
    const shellNote = lostBackgroundTo && LOST_BACKGROUND[lostBackgroundTo];
    const tmpNote = state.commands.hasLostTmp && settings.sandbox && LOST_TMP;
    const notes = [!reason && noteOnReply(conversation), shellNote, tmpNote].filter(Boolean);
    if (notes.length > 0) journal.append({ type: 'message', role: 'work', text: notes.join('\n\n') });
    if (reason) {
      control.doing('summarising the conversation');
      const outcome = await requestSummary(reason, conversation, journal, settings, model);
      return outcome === 'no summary' ? this.beginConversation('') : outcome;
    }

    control.doing('waiting for the model');
    return model.request({
      role: 'work',
      conversation,
      maxTokens: maxTokensFor(conversation, limits, state.provider.work),
    });
  }

  private async answer({ id, name, input }: ToolUseBlockParam): Promise<Outcome | undefined> {
    const call = { id, role: 'work' } as const;
    const result = await runTool(this.tools, name, input, call);
    if ('kind' in result) return result;
    const { state } = this.journal;
    const fitted = fitImages(state, 'work', fitResult(state.conversations.work, result));
    this.journal.append({ type: 'result', ...call, ...fitted });
    return undefined;
  }

  /** `summary` is undefined for the goal's first conversation, and empty if the model could write none. */
  private async beginConversation(summary?: string): Promise<undefined> {
    const tools = await definitionsOf(this.tools);
    const { journal, settings } = this;
    const { state } = journal;
    const { topic, text } = summary === undefined ? { topic: '', text: '' } : earlierWork(state, summary);
    journal.append({
      type: 'conversation',
      role: 'work',
      hasUpdates: true,
      topic,
      system: systemPrompt(settings, state.context?.instructions, state.instructions.later),
      tools,
      text: conversationOpening(state, settings, text),
    });
    return undefined;
  }

  private endTurn(why: EntryOf<'turn_end'>['why'], closing = ''): void {
    // Redaction comes later, so the cut is made between words, where it cannot split a secret.
    const summary =
      closing.length > MAX_SUMMARY_CHARS ? closing.slice(0, MAX_SUMMARY_CHARS).replace(/\S{0,500}$/, '…') : closing;
    this.journal.append({
      type: 'turn_end',
      turn: this.journal.state.turn.number,
      why,
      summary: summary.trim() || undefined,
    });
  }
}
