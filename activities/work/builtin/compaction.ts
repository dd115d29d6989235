import type { ContentBlockParam } from '@anthropic-ai/sdk/resources/messages';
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
import { savesMoney } from './saves-money.js';

const SUMMARY_TOKENS = 16_000;
const SUMMARY_CHARS = 24_000;
const RECENT_COMMANDS = 15;
/** Leaves room for one more large result and for the summary. */
const USABLE_CONTEXT = 0.7;
const MAX_SUMMARY_TRIES = 2;

const SUMMARY_REQUEST = `<compaction>
This conversation is about to be replaced by a summary, which you will work from with no other memory of it. The goal, its criteria, the user's messages and the opening of this turn will be given again, so do not repeat them. Call no tool. Write, in under 1,500 words:
- what is done and how it was checked, and what is half done
- the files you changed, those that the user changed, and the commands that build and test
- what you found out that the remaining work needs, with paths and names
- your background processes that still run, with their ids, ports and logs, and any that must be started again
- decisions made, constraints found, operations the user denied, and approaches that failed, with why
- the next steps, with whatever the user has said that you have not yet acted on
</compaction>`;

const REQUEST_WITHDRAWN = 'No summary is needed after all. Go on with the work, with your tools.';

/** Why the conversation is to be summarised now, if it is: it cannot go on as it is, or going on costs more. */
type SummaryReason = 'size' | 'cost';

export function reasonToSummarise(
  conversation: Conversation,
  state: JournalState,
  settings: Settings,
  { contextTokens }: Limits,
): SummaryReason | undefined {
  if (conversation.overflowed || isOverBudget(conversation, state, settings)) return 'size';
  // Summarising gains nothing if a fresh conversation would be almost as large.
  if (conversation.replies > 1) {
    const window = Math.min(contextTokens, state.provider.work.tooLongAt);
    const limit = Math.min(settings.compactAtTokens, window * USABLE_CONTEXT);
    if (conversation.estimatedTokens > limit || isNearlyFullOfImages(conversation)) return 'size';
    if (savesMoney(conversation, state, settings, Date.now()) && !hasWithdrawnRequest(conversation)) return 'cost';
  }
  return hasOpenRequest(conversation) ? 'cost' : undefined;
}

export async function requestSummary(
  reason: SummaryReason,
  conversation: Conversation,
  journal: Journal,
  settings: Settings,
  model: Model,
): Promise<Outcome | 'no summary' | undefined> {
  if (conversation.overflowed) return 'no summary';
  const failedTries = hasOpenRequest(conversation) ? conversation.discarded : 0;
  if (failedTries >= MAX_SUMMARY_TRIES) {
    if (reason === 'size') return 'no summary';
    // Saving money is no reason to drop a conversation without a summary.
    journal.append({ type: 'message', role: 'work', text: REQUEST_WITHDRAWN });
    return undefined;
  }
  if (!isText(conversation.messages.at(-1)?.content.at(-1), SUMMARY_REQUEST))
    journal.append({ type: 'message', role: 'work', text: SUMMARY_REQUEST });
  // Claude Code needs a new process for a much lower limit, and a new process loses the cache.
  const maxTokens = settings.agent === 'claude' ? Infinity : SUMMARY_TOKENS;
  const outcome = await model.request({
    role: 'work',
    conversation,
    maxTokens: Math.min(maxTokens, (await model.limits('work')).maxOutputTokens),
    summary: true,
    skipCache: journal.state.provider.work.hasCacheExpired(Date.now()),
    // Forbidding tools loses the cache, so it is done only once the model has called one in spite of being told not to.
    ...(failedTries > 0 && { tool_choice: { type: 'none' } }),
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
    `The shell is in ${state.turn.cwd}. You no longer have the text of any file, so read a file again before you change it.`,
    '</earlier_work>',
  ];
  return { topic: summary, text: parts.filter(Boolean).join('\n') };
}

/** The model has been asked for a summary and has given none yet. The user may have spoken since. */
function hasOpenRequest({ messages }: Conversation): boolean {
  const blocks = messages.at(-1)?.content ?? [];
  const lastIndexOf = (text: string): number => blocks.findLastIndex((block) => isText(block, text));
  return lastIndexOf(SUMMARY_REQUEST) > lastIndexOf(REQUEST_WITHDRAWN);
}

function hasWithdrawnRequest({ messages }: Conversation): boolean {
  return messages.some(({ content }) => content.some((block) => isText(block, REQUEST_WITHDRAWN)));
}

function isText(block: ContentBlockParam | undefined, text: string): boolean {
  return block?.type === 'text' && block.text === text;
}
