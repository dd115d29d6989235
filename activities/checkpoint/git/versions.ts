import { open, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { errorCode } from '../../util/files.js';
import type { Pace } from '../pace.js';
import { compress, decompress } from './bytes.js';
import { makeDelta } from './delta.js';
import { indexPath, looseContent, looseName, type Objects, type PendingObject } from './objects.js';
import { baseIn, packEntry, writePack } from './pack.js';

/** A version that differs from its base by more than this share is stored whole, and is the base of the next ones. */
const MAX_NEW_SHARE = 1 / 4;
/** A version is also stored whole once its pack is this many times its size, since each delta rewrites the pack. */
const MAX_PACK_RATIO = 2;

/**
 * Stores a large object as a delta, if it is much like the earlier version. Git wants a delta in the same pack as its
 * base, so the file that holds the base is replaced by a pack that holds all of it and the delta too.
 */
export async function storeAsDelta(
  objects: Objects,
  id: string,
  { type, content, earlier }: PendingObject,
  pace: Pace,
): Promise<boolean> {
  // Another process may have stored it meanwhile.
  objects.loadPacks();
  if (objects.findPacked(id)) return true;
  if (!earlier || earlier === id) return false;
  const pack = objects.findPacked(earlier)?.pack;
  const path = pack?.path ?? join(objects.folder, looseName(earlier));
  const bytes = await readFile(path).catch((error: unknown) => {
    // The earlier version was not kept, or another process has just moved it.
    if (errorCode(error) !== 'ENOENT') throw error;
  });
  if (!bytes || bytes.length > content.length * MAX_PACK_RATIO) return false;

  const packed = pack && baseIn(bytes, pack.index, earlier);
  const base = packed ? await decompress(packed.deflated) : looseContent(await decompress(bytes));
  const delta = await makeDelta(base, content, content.length * MAX_NEW_SHARE, pace);
  if (!delta) return false;
  const entries = new Map<string, Buffer>();
  if (!pack) entries.set(earlier, packEntry(type, base.length, await compress(base)));
  entries.set(id, packEntry('delta', delta.length, await compress(delta), packed?.id ?? earlier));
  await writePack(objects.folder, entries, pace, pack && { bytes, index: pack.index });

  // A power cut must not keep the removal and lose the new pack.
  const folder = await open(join(objects.folder, 'objects/pack'));
  await folder.sync().finally(() => folder.close());
  if (pack) await rm(indexPath(path), { force: true });
  await rm(path, { force: true });
  objects.loadPacks();
  return true;
}
