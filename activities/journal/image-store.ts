import { createHash } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ImageBlockParam, TextBlockParam } from '@anthropic-ai/sdk/resources/messages';
import type { ImageBlock, ResultBlock } from './entries.js';

const PATCH_PIXELS = 28;

/** The images that were sent to the models, each in a file named by its digest. The journal refers to them. */
export class ImageStore {
  constructor(private readonly folder: string) {}

  /** Resolves once the image would survive a power cut, so that no entry refers to one that is lost. */
  async add(data: Buffer, facts: Pick<ImageBlock, 'format' | 'width' | 'height'>): Promise<ImageBlock> {
    const id = `${createHash('sha256').update(data).digest('hex')}.${facts.format}`;
    const path = join(this.folder, id);
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    await writeFile(`${path}.draft`, data, { mode: 0o600, flush: true });
    await rename(`${path}.draft`, path);
    return { type: 'image', id, bytes: data.length, ...facts };
  }

  /** As the API takes it. A file that was deleted must not stop the goal. */
  async load({ id, format }: ImageBlock): Promise<ImageBlockParam | TextBlockParam> {
    const data = await readFile(join(this.folder, id), 'base64').catch(() => undefined);
    if (!data) return { type: 'text', text: '[This image is no longer stored. Read it again if you need it.]' };
    return { type: 'image', source: { type: 'base64', media_type: `image/${format}`, data } };
  }
}

export function imagesIn(content: readonly ResultBlock[]): ImageBlock[] {
  return content.filter((block) => block.type === 'image');
}

/** The API counts a token for each patch. */
export function imageTokens(images: readonly ImageBlock[]): number {
  const patches = (pixels: number): number => Math.ceil(pixels / PATCH_PIXELS);
  return images.reduce((sum, { width, height }) => sum + patches(width) * patches(height), 0);
}
