import type { Outcome } from '../../workflows/contract.js';
import { clip, oneLine } from '../../workflows/words.js';
import type { Thread } from '../journal/thread.js';
import type { Limits } from '../model/limits.js';
import { request } from '../model/request.js';
import type { Session } from '../session/session.js';
import { workTools } from '../tools/work-tools.js';
import { threadOpening } from './briefing.js';
import { systemPrompt } from './system-prompt.js';
import { isTooDear } from './too-dear.js';

const SUMMARY_TOKENS = 16_000;
const SUMMARY_CHARS = 24_000;
const RECENT_COMMANDS = 15;
/** Leaves room for one more large result and for the summary. */
const USABLE_CONTEXT = 0.7;
const MOST_SUMMARY_TRIES = 2;

const SUMMARY_REQUEST = `<compaction>
This conversation is about to be replaced by a summary, which you will work from with no other memory of it. The goal, its criteria and the user's messages will be given again, so leave them out. Call no tool. Write, in under 1,500 words:
- what is done and how it was checked, and what is half done
- the files you changed, and the commands that build and test
- decisions made, constraints found, operations the user denied, and approaches that failed, with why
- the next steps
</compaction>`;

export function needsCompaction(session: Session, thread: Thread, { contextTokens }: Limits): boolean {
  const { terms, memory } = session;
  if (thread.overflowed || isAskedForSummary(thread) || isTooDear(session, thread)) return true;
  const window = Math.min(contextTokens, memory.provider.work.tooLongAt);
  // A fresh conversation that is large from the start would gain nothing.
  return thread.replies > 1 && thread.estimatedTokens > Math.min(terms.compactAtTokens, window * USABLE_CONTEXT);
}

/** Asks for the summary. Where none can be had, the fresh conversation begins without one. */
export async function compact(session: Session, thread: Thread, limits: Limits): Promise<Outcome | undefined> {
  const isAsked = isAskedForSummary(thread);
  if (thread.overflowed || (isAsked && thread.discarded >= MOST_SUMMARY_TRIES)) return beginThread(session, '');
  if (!isAsked) session.journal.append({ type: 'message', role: 'work', text: SUMMARY_REQUEST });
  session.doing('summarising the conversation');
  const outcome = await request(session, {
    role: 'work',
    thread,
    maxTokens: Math.min(SUMMARY_TOKENS, limits.maxOutputTokens),
    summary: true,
    // This costs the cache, so it waits until the model has called a tool in spite of being told not to.
    ...(isAsked && thread.discarded > 0 && { tool_choice: { type: 'none' } }),
  });
  return outcome?.kind === 'out_of_budget' && isTooDear(session, thread) ? beginThread(session, '') : outcome;
}

/** With an empty `summary` the model could write none, and the one before it stands. */
export function beginThread(session: Session, summary?: string): undefined {
  const { journal, memory, terms } = session;
  const topic = summary === undefined ? '' : clip(summary.trim(), SUMMARY_CHARS) || (memory.threads.work?.topic ?? '');
  const past = summary === undefined ? '' : recollection(session, topic, summary.trim() === '');
  const tools = workTools(terms).map(({ definition }) => definition);
  journal.append({
    type: 'thread',
    role: 'work',
    briefs: true,
    topic,
    system: systemPrompt(session),
    tools,
    text: threadOpening(session, past),
  });
  return undefined;
}

function recollection({ memory, cwd }: Session, summary: string, isPartial: boolean): string {
  const commands = memory.commands.recent.slice(-RECENT_COMMANDS);
  const lines = commands.map(({ command, exitCode }) => `- ${oneLine(command, 200)} (exit ${exitCode})`);
  return [
    '<earlier_work>',
    isPartial
      ? `You have been working on this, but the conversation grew too long and was dropped. Look at the workspace to see where things stand, and keep output short.${summary && ' An older summary of yours:'}`
      : 'You have been working on this. Your own summary:',
    summary,
    lines.length > 0 && `Your last commands:\n${lines.join('\n')}`,
    `The shell is in ${cwd}.`,
    '</earlier_work>',
  ]
    .filter(Boolean)
    .join('\n');
}

function isAskedForSummary({ messages }: Thread): boolean {
  const last = messages.at(-1)?.content.at(-1);
  return last?.type === 'text' && last.text === SUMMARY_REQUEST;
}
