import type { Readable } from 'node:stream';

export const MAX_IMAGE_FILE_BYTES = 64 << 20;

const SIGNATURE_BYTES = 12;
/** In hex. */
const SIGNATURES = {
  PNG: /^89504e470d0a1a0a/,
  JPEG: /^ffd8ff/,
  GIF: /^474946383[79]61/,
  WebP: /^52494646.{8}57454250/,
};

/** By content, since a file's name can be wrong. */
export function imageFormatOf(bytes: Buffer): string | undefined {
  const start = bytes.toString('hex', 0, SIGNATURE_BYTES);
  return Object.entries(SIGNATURES).find(([, signature]) => signature.test(start))?.[0];
}

/** Undefined unless the stream holds an image. Reading stops just past the size limit. */
export async function imageBytesIn(stream: Readable): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  const isImage = (): boolean => imageFormatOf(Buffer.concat(chunks, SIGNATURE_BYTES)) !== undefined;
  let size = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_IMAGE_FILE_BYTES || (size >= SIGNATURE_BYTES && !isImage())) break;
  }
  return isImage() ? Buffer.concat(chunks) : undefined;
}
