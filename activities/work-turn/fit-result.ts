import type { Thread } from '../journal/thread.js';
import type { ToolResult } from '../tools/tool.js';

/** What the results of one reply may add to the conversation before they are cut: about ten long outputs. */
const STEP_BYTES = 160_000;
/** Refusals and errors are shorter than this, and must arrive whole. */
const WHOLE_CHARS = 1000;
const KEPT_CHARS = 80;
const WHY =
  "[Cut: this reply's results are too long together. The call was made. To see more, use fewer calls a reply.]";

/** Each tool bounds its own result, but a reply can make any number of calls. The user's words are never cut. */
export function fitResult(thread: Thread | undefined, result: ToolResult): ToolResult {
  const { text, briefs } = result;
  if (briefs || text.length <= WHOLE_CHARS || (thread?.uncountedBytes ?? 0) < STEP_BYTES) return result;
  return { ...result, text: [text.slice(0, KEPT_CHARS), WHY, text.slice(-KEPT_CHARS)].join('\n').toWellFormed() };
}
