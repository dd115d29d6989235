import type { Outcome } from '../../../workflows/state/after-report.js';
import { clip, oneLine } from '../../../workflows/words.js';
import type { Conversation } from '../../journal/conversation.js';
import type { Journal } from '../../journal/journal.js';
import type { JournalState } from '../../journal/state.js';
import type { Model } from '../../model/model.js';
import type { Limits } from '../../model/provider.js';
import type { Settings } from '../../store/settings.js';
import { isNearlyFullOfImages } from '../../tools/images/fit-images.js';
import { isOverBudget } from './over-budget.js';

const SUMMARY_TOKENS = 16_000;
const SUMMARY_CHARS = 24_000;
const RECENT_COMMANDS = 15;
/** Leaves room for one more large result and for the summary. */
const USABLE_CONTEXT = 0.7;
const MAX_SUMMARY_TRIES = 2;

const SUMMARY_REQUEST = `<compaction>
This conversation is about to be replaced by a summary, which you will work from with no other memory of it. The goal, its criteria and the user's messages will be given again, so leave them out. Call no tool. Write, in under 1,500 words:
- what is done and how it was checked, and what is half done
- the files you changed, and the commands that build and test
- decisions made, constraints found, operations the user denied, and approaches that failed, with why
- the next steps
</compaction>`;

export function needsSummary(
  conversation: Conversation,
  state: JournalState,
  settings: Settings,
  { contextTokens }: Limits,
): boolean {
  if (conversation.overflowed || isAskedForSummary(conversation) || isOverBudget(conversation, state, settings))
    return true;
  const window = Math.min(contextTokens, state.provider.work.tooLongAt);
  // Summarising gains nothing if a fresh conversation would be almost as large.
  return (
    conversation.replies > 1 &&
    (conversation.estimatedTokens > Math.min(settings.compactAtTokens, window * USABLE_CONTEXT) ||
      isNearlyFullOfImages(conversation))
  );
}

export async function requestSummary(
  conversation: Conversation,
  journal: Journal,
  settings: Settings,
  model: Model,
): Promise<Outcome | 'no summary' | undefined> {
  const isAsked = isAskedForSummary(conversation);
  if (conversation.overflowed || (isAsked && conversation.discarded >= MAX_SUMMARY_TRIES)) return 'no summary';
  if (!isAsked) journal.append({ type: 'message', role: 'work', text: SUMMARY_REQUEST });
  const outcome = await model.request({
    role: 'work',
    conversation,
    maxTokens: Math.min(SUMMARY_TOKENS, (await model.limits('work')).maxOutputTokens),
    summary: true,
    // Forbidding tools loses the cache, so it is done only once the model has called one in spite of being told not to.
    ...(isAsked && conversation.discarded > 0 && { tool_choice: { type: 'none' } }),
  });
  return outcome?.kind === 'out_of_budget' && isOverBudget(conversation, journal.state, settings)
    ? 'no summary'
    : outcome;
}

/** What a fresh conversation is told of the last one. If the model wrote no summary, the one before it stands. */
export function earlierWork(state: JournalState, written: string): { topic: string; text: string } {
  const isPartial = written.trim() === '';
  const summary = isPartial ? (state.conversations.work?.topic ?? '') : clip(written.trim(), SUMMARY_CHARS);
  const commands = state.commands.recent.slice(-RECENT_COMMANDS);
  const lines = commands.map(({ command, exitCode }) => `- ${oneLine(command, 200)} (exit ${exitCode})`);
  const parts = [
    '<earlier_work>',
    isPartial
      ? `You have been working on this, but the conversation grew too long and was dropped. Look at the workspace to see where things stand, and keep output short.${summary && ' An older summary of yours:'}`
      : 'You have been working on this. Your own summary:',
    summary,
    lines.length > 0 && `Your last commands:\n${lines.join('\n')}`,
    `The shell is in ${state.turn.cwd}.`,
    '</earlier_work>',
  ];
  return { topic: summary, text: parts.filter(Boolean).join('\n') };
}

function isAskedForSummary({ messages }: Conversation): boolean {
  const last = messages.at(-1)?.content.at(-1);
  return last?.type === 'text' && last.text === SUMMARY_REQUEST;
}
