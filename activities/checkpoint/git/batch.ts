import { createHash } from 'node:crypto';
import type { Pace } from '../pace.js';
import { compress, digest } from './bytes.js';
import { LARGE_BYTES, looseName, type Objects, type PendingObject } from './objects.js';
import { type GitObject, packEntry, writePack } from './pack.js';
import { publish } from './publish.js';
import { storeAsDelta } from './versions.js';

/** More objects than this go into a pack. Fewer get a file each, since every pack slows every look-up. */
const MAX_LOOSE = 50;
const FULL_BYTES = 8 * 2 ** 20;
const FULL_COUNT = 5000;

/** Adds objects to the pending ones, and writes those to disk. */
export class Batch {
  constructor(
    readonly objects: Objects,
    readonly pace: Pace,
  ) {}

  /** A caller that adds much flushes when this says so, which keeps memory flat. */
  get full(): boolean {
    return this.objects.pendingBytes > FULL_BYTES || this.objects.pending.size >= FULL_COUNT;
  }

  add(type: GitObject['type'], content: Buffer): string {
    return this.#keep(idOf({ type, content }), { type, content });
  }

  /** For a file or tree, which may be large. Only then is `earlier` asked for the id of the version that it replaces. */
  async addVersion(type: GitObject['type'], content: Buffer, earlier?: () => string | undefined): Promise<string> {
    if (content.length < LARGE_BYTES) return this.add(type, content);
    const id = await digest([Buffer.from(header({ type, content })), content], this.pace);
    return this.#keep(id.toString('hex'), { type, content, earlier: earlier?.() });
  }

  /** A diff may flush while a scan does. They take turns, or both would write the same objects. */
  flush(): Promise<void> {
    const write = (): Promise<void> => this.#writePending();
    return (this.objects.lastFlush = this.objects.lastFlush.then(write, write));
  }

  async #writePending(): Promise<void> {
    const { objects, pace } = this;
    const pending = [...objects.pending];
    const small = pending.filter(([, { content }]) => content.length < LARGE_BYTES);
    if (small.length > MAX_LOOSE) await this.#writePack(small);
    else await Promise.all(small.map(([id, object]) => this.#writeLoose(id, object)));
    // One at a time and in order, since each may be the base of the next.
    for (const [id, object] of pending.filter(([, { content }]) => content.length >= LARGE_BYTES)) {
      if (!(await storeAsDelta(objects, id, object, pace))) await this.#writeLoose(id, object);
    }
    for (const [id, { content }] of pending) if (objects.pending.delete(id)) objects.pendingBytes -= content.length;
  }

  #keep(id: string, object: PendingObject): string {
    if (!this.objects.has(id)) {
      this.objects.pending.set(id, object);
      this.objects.pendingBytes += object.content.length;
    }
    return id;
  }

  async #writeLoose(id: string, object: GitObject): Promise<void> {
    await publish(
      this.objects.folder,
      looseName(id),
      await compress(Buffer.concat([Buffer.from(header(object)), object.content])),
    );
    this.objects.noteLoose(id);
  }

  async #writePack(pending: [string, GitObject][]): Promise<void> {
    const started = [];
    for (const [id, object] of pending) {
      if (this.pace.due) await this.pace.rest();
      started.push({ id, object, deflated: compress(object.content) });
    }
    const entries = new Map<string, Buffer>();
    for (const { id, object, deflated } of started) {
      if (this.pace.due) await this.pace.rest();
      entries.set(id, packEntry(object.type, object.content.length, await deflated));
    }
    await writePack(this.objects.folder, entries, this.pace);
    this.objects.loadPacks();
  }
}

export function idOf(object: GitObject): string {
  return createHash('sha1').update(header(object)).update(object.content).digest('hex');
}

function header({ type, content }: GitObject): string {
  return `${type} ${content.length}\0`;
}
