import { execa } from 'execa';
import { builtPath } from '../../util/install.js';
import { oneLine } from '../../../workflows/words.js';
import type { ImageStore } from '../../journal/image-store.js';
import { imageFormatOf, MAX_IMAGE_FILE_BYTES } from '../../util/image-bytes.js';
import { failure, success, type ToolResult } from '../tool.js';
import type { Converted } from './convert-main.js';

const MAX_PARTS = 3;
const TIMEOUT_MS = 60_000;

/** `name` says what the image is. `offset` and `limit` choose among the parts of a tall one. */
export type ShowImage = (
  bytes: Buffer,
  name: string,
  range?: { offset?: number; limit?: number },
) => Promise<ToolResult>;

/** Every image is decoded and encoded again, so that the API is never sent one that it would refuse. */
export function imageShower(store: ImageStore, signal: AbortSignal): ShowImage {
  return async (bytes, name, { offset = 1, limit = MAX_PARTS } = {}) => {
    const format = imageFormatOf(bytes);
    if (!format) return failure(`${name} is not a PNG, JPEG, GIF or WebP image, so it cannot be shown.`);
    if (bytes.length > MAX_IMAGE_FILE_BYTES) {
      return failure(`${name} is a ${format} image of over ${MAX_IMAGE_FILE_BYTES >> 20} MB. Make a smaller copy.`);
    }
    const first = Math.max(1, Math.floor(offset));
    const converted = await convert(bytes, first, Math.max(1, Math.min(MAX_PARTS, Math.floor(limit))), signal);
    if (typeof converted === 'string') {
      return failure(`${name} begins as a ${format} image, but could not be decoded: ${converted}. Make it again.`);
    }
    if (converted.parts.length === 0)
      return failure(`offset ${first} is past the last part of ${name}, ${converted.total}.`);
    const { content } = success(`${name} is a ${format} image of ${describe(converted, first)}`);
    for (const { data, ...facts } of converted.parts) content.push(await store.add(Buffer.from(data, 'base64'), facts));
    return { content, isError: false };
  };
}

/** A string result says why it failed. */
async function convert(bytes: Buffer, first: number, count: number, signal: AbortSignal): Promise<Converted | string> {
  const main = builtPath('activities/tools/images/convert-main.js');
  const result = await execa(process.execPath, [main, String(first), String(count)], {
    input: bytes,
    cwd: '/',
    extendEnv: false,
    timeout: TIMEOUT_MS,
    killSignal: 'SIGKILL',
    cancelSignal: signal,
    reject: false,
  });
  signal.throwIfAborted();
  if (result.exitCode === 0) return JSON.parse(result.stdout) as Converted;
  return result.timedOut ? 'it took too long' : oneLine(result.stderr, 300) || 'the decoder crashed';
}

function describe({ width, height, isAnimated, total, parts }: Converted, first: number): string {
  const last = first + parts.length - 1;
  const shownWidth = parts[0]?.width ?? width;
  return [
    `${width}×${height} pixels.`,
    isAnimated && 'It is animated, and this is its first frame.',
    shownWidth < width && `It is shown ${shownWidth} pixels wide.`,
    total > 1 &&
      `It is cut into ${total} parts from top to bottom. Shown: ${first === last ? first : `${first} to ${last}`}.`,
    last < total && `For more, read it as a file with offset ${last + 1}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
