import { createHash } from 'node:crypto';
import { createRequire } from 'node:module';
import type Anthropic from '@anthropic-ai/sdk';

type Body = Anthropic.MessageCreateParams;
type Block = Anthropic.ContentBlockParam;

export interface SentImage {
  format: string;
  width: number;
  height: number;
  bytes: Buffer;
}

const MAX = { count: 100, base64Bytes: 5 * 1024 * 1024, edge: 8000, edgeAmongMany: 2000, few: 20, tokens: 4784 };
const FORMATS = ['png', 'jpeg', 'gif', 'webp'];

/** By digest, since every request of a conversation holds its images again. Null is one that cannot be decoded. */
const decoded = new Map<string, Omit<SentImage, 'bytes'> | null>();

/** Call it before anything else here is asked about a request. */
export async function decodeImages({ messages }: Body): Promise<void> {
  for (const source of sourcesIn(messages.flatMap(({ content }) => blocksOf(content)))) {
    if (!decoded.has(keyOf(source))) decoded.set(keyOf(source), await decode(source).catch(() => null));
  }
}

export function imagesOf(blocks: readonly Block[]): SentImage[] {
  return sourcesIn(blocks).flatMap((source) => {
    const facts = decoded.get(keyOf(source));
    return facts ? { ...facts, bytes: Buffer.from(source.data, 'base64') } : [];
  });
}

export function imageTokensOf(block: Block): number {
  const tokens = ({ width, height }: SentImage) => Math.min(MAX.tokens, Math.ceil(width / 28) * Math.ceil(height / 28));
  return imagesOf([block]).reduce((sum, image) => sum + tokens(image), 0);
}

export function* imageFaults({ messages }: Body): Generator<string> {
  const blocks = messages.flatMap(({ content }) => blocksOf(content));
  if (blocks.some((block) => block.type === 'tool_result' && block.is_error && sourcesIn([block]).length > 0)) {
    yield 'tool_result: all content must be type `text` if `is_error` is true';
  }
  const sources = sourcesIn(blocks);
  if (sources.length > MAX.count) yield `too much media: ${sources.length} images > ${MAX.count}`;
  const edge = sources.length > MAX.few ? MAX.edgeAmongMany : MAX.edge;
  for (const source of sources) {
    const facts = decoded.get(keyOf(source));
    if (source.data.length > MAX.base64Bytes) yield 'image exceeds 5 MB maximum';
    if (!facts || !FORMATS.includes(facts.format)) yield 'Could not process image';
    else if (source.media_type !== `image/${facts.format}`) yield 'Image does not match the provided media type';
    else if (Math.max(facts.width, facts.height) > edge) {
      yield `At least one of the image dimensions exceed max allowed size: ${edge} pixels`;
    }
  }
}

/** A text holds no image. */
function blocksOf(content: string | readonly object[] | undefined): readonly Block[] {
  return Array.isArray(content) ? content : [];
}

function sourcesIn(blocks: readonly Block[]): Anthropic.Base64ImageSource[] {
  return blocks.flatMap((block) => {
    if (block.type === 'tool_result') return sourcesIn(blocksOf(block.content));
    return block.type === 'image' && block.source.type === 'base64' ? block.source : [];
  });
}

async function decode({ data }: Anthropic.Base64ImageSource): Promise<Omit<SentImage, 'bytes'>> {
  // Loaded here, since few test files send an image.
  const sharp: typeof import('sharp').default = createRequire(import.meta.url)('sharp');
  const image = sharp(Buffer.from(data, 'base64'));
  const { format, width, height } = await image.metadata();
  await image.raw().toBuffer();
  return { format, width, height };
}

const keyOf = ({ data }: Anthropic.Base64ImageSource): string => createHash('sha1').update(data).digest('hex');
