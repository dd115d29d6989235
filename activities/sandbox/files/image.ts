import { createReadStream } from 'node:fs';
import { imageBytesIn } from '../../util/image-bytes.js';
import type { FileAccess } from './access.js';
import { open } from './open.js';

/** Undefined for all but an image that commands may read. Reading the path as text then says what is wrong with it. */
export async function readImage(path: string, cwd: string, access: FileAccess): Promise<Buffer | undefined> {
  try {
    const { fd } = open(access.locate(path, cwd, 'read'));
    return await imageBytesIn(createReadStream('', { fd }));
  } catch {
    return undefined;
  }
}
