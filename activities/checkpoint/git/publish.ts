import { randomUUID } from 'node:crypto';
import { link, mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { errorCode } from '../../util/files.js';

/**
 * Makes a file in our git directory appear whole or not at all, through a power cut too. It takes no lock, so a killed
 * process leaves nothing in the way. With `once`, the first writer wins.
 */
export async function publish(
  folder: string,
  name: string,
  data: string | Buffer | Iterable<string | Buffer>,
  { once = false } = {},
): Promise<void> {
  const path = join(folder, name);
  const draft = join(folder, `${randomUUID()}.draft`);
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  try {
    await writeFile(draft, data, { mode: 0o600, flush: true });
    if (!once) return await rename(draft, path);
    await link(draft, path);
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') {
      await rm(draft, { force: true });
      throw error;
    }
  }
  await rm(draft);
}
