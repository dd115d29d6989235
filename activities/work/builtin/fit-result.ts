import { type Conversation, textOf } from '../../journal/conversation.js';
import { imagesIn } from '../../journal/image-store.js';
import { success, type ToolResult } from '../../tools/tool.js';

/** What the results of one reply may add to the conversation before they are cut: about ten long outputs. */
const STEP_BYTES = 160_000;
/** Refusals and errors are shorter than this, and must arrive whole. */
const WHOLE_CHARS = 1000;
const KEPT_CHARS = 80;
const WHY =
  "[Cut: this reply's results are too long together. The call was made. To see more, use fewer calls a reply.]";

/** Each tool bounds its own result, but a reply can make any number of calls. The user's words are never cut. */
export function fitResult(conversation: Conversation | undefined, result: ToolResult): ToolResult {
  const text = textOf(result.content);
  if (result.hasUpdates || text.length <= WHOLE_CHARS || (conversation?.uncountedBytes ?? 0) < STEP_BYTES)
    return result;
  const cut = [text.slice(0, KEPT_CHARS), WHY, text.slice(-KEPT_CHARS)].join('\n');
  return { ...result, content: [...success(cut).content, ...imagesIn(result.content)] };
}
