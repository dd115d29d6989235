import { type Conversation, textOf } from '../../journal/conversation.js';
import type { ImageBlock, Role } from '../../journal/entries.js';
import { imagesIn, imageTokens } from '../../journal/image-store.js';
import type { JournalState } from '../../journal/state.js';
import { success, type ToolResult } from '../tool.js';

/** The API takes 100 images and 32 MB in a request. Base64 adds a third, and the text needs room too. */
const MAX = { images: 100, bytes: 16 << 20 };
/** What the images of one reply's results may add to the conversation. */
const STEP_TOKENS = 30_000;
const NEARLY_FULL = 0.75;

/** Takes the images out of a result if the next request could not carry them, and says so. */
export function fitImages(state: JournalState, role: Role, result: ToolResult): ToolResult {
  const [conversation, images] = [state.conversations[role], imagesIn(result.content)];
  if (!conversation || images.length === 0) return result;
  const why = result.isError
    ? 'an error cannot hold one'
    : state.provider[role].refusesImages
      ? "the model's server does not take images, so find out another way"
      : lackOfRoom(conversation, images);
  return why
    ? { ...result, content: success(`${textOf(result.content)}\n[No image is shown: ${why}.]`).content }
    : result;
}

/** A summary makes room for more. */
export function isNearlyFullOfImages(conversation: Conversation): boolean {
  return shareUsedBy(conversation.allImages) > NEARLY_FULL;
}

function lackOfRoom(conversation: Conversation, images: readonly ImageBlock[]): string | undefined {
  if (conversation.uncountedImageTokens + imageTokens(images) > STEP_TOKENS) {
    return "this reply's results hold too many, so ask for it again in your next reply";
  }
  return shareUsedBy([...conversation.allImages, ...images]) > 1 ? 'this conversation has no room for more' : undefined;
}

function shareUsedBy(images: readonly ImageBlock[]): number {
  return Math.max(images.length / MAX.images, images.reduce((sum, { bytes }) => sum + bytes, 0) / MAX.bytes);
}
