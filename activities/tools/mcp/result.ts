import type { CallToolResult } from '@modelcontextprotocol/client';
import { textOf } from '../../journal/conversation.js';
import type { ImageBlock } from '../../journal/entries.js';
import { imagesIn } from '../../journal/image-store.js';
import type { ShowImage } from '../images/show-image.js';

const MAX_IMAGES = 4;

/** What a model can take of a server's result. The text is neither redacted nor cut yet. */
export async function contentOf(
  { content, structuredContent }: CallToolResult,
  showImage: ShowImage,
): Promise<{ text: string; images: ImageBlock[] }> {
  const [lines, images]: [string[], ImageBlock[]] = [[], []];
  let tried = 0;
  for (const block of content) {
    if (block.type === 'text') lines.push(block.text);
    else if (block.type === 'resource_link') lines.push(`[A link to ${block.name}: ${block.uri}]`);
    else if (block.type === 'resource' && 'text' in block.resource)
      lines.push(`[${block.resource.uri}]`, block.resource.text);
    else if (block.type !== 'image') lines.push(`[Binary content (${block.type}) is not shown.]`);
    else if (++tried <= MAX_IMAGES && images.length < MAX_IMAGES) {
      const shown = await showImage(Buffer.from(block.data, 'base64'), `Image ${tried}`);
      lines.push(`[${textOf(shown.content)}]`);
      images.push(...imagesIn(shown.content));
    } else lines.push(`[Image ${tried} is not shown: the result has too many.]`);
  }
  if (structuredContent !== undefined && !content.some(({ type }) => type === 'text')) {
    lines.push(JSON.stringify(structuredContent));
  }
  return { text: lines.join('\n').trim() || '[The result is empty.]', images };
}
