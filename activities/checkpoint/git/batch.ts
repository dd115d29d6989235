import { createHash } from 'node:crypto';
import { promisify } from 'node:util';
import { deflate, deflateSync } from 'node:zlib';
import type { Pace } from '../pace.js';
import { looseName, type Objects } from './objects.js';
import { buildPack, type GitObject, packEntry } from './pack.js';
import { publish } from './publish.js';

/** More objects than this go into a pack. Fewer get a file each, since every pack slows every look-up. */
const MAX_LOOSE = 50;
const FULL_BYTES = 8 * 2 ** 20;
const FULL_COUNT = 5000;
/** Below this, handing content to another thread costs more than deflating it. */
const THREAD_BYTES = 32 * 2 ** 10;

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
    const id = idOf({ type, content });
    if (!this.objects.has(id)) {
      this.objects.pending.set(id, { type, content });
      this.objects.pendingBytes += content.length;
    }
    return id;
  }

  async flush(): Promise<void> {
    const { objects } = this;
    const pending = new Map(objects.pending);
    await (pending.size > MAX_LOOSE ? this.#writePack(pending) : this.#writeLoose(pending));
    for (const [id, { content }] of pending) if (objects.pending.delete(id)) objects.pendingBytes -= content.length;
  }

  async #writeLoose(pending: Map<string, GitObject>): Promise<void> {
    const written = Array.from(pending, async ([id, object]) => {
      const whole = Buffer.concat([Buffer.from(header(object)), object.content]);
      await publish(this.objects.folder, looseName(id), await compress(whole));
    });
    await Promise.all(written);
  }

  async #writePack(pending: Map<string, GitObject>): Promise<void> {
    const started = [];
    for (const [id, object] of pending) {
      if (this.pace.due) await this.pace.rest();
      started.push({ id, object, deflated: compress(object.content) });
    }
    const entries = new Map<string, Buffer>();
    for (const { id, object, deflated } of started) entries.set(id, packEntry(object, await deflated));
    await this.pace.rest();
    const { name, pack, index } = buildPack(entries);
    // Readers find a pack by its index, so that comes last.
    await publish(this.objects.folder, `objects/pack/${name}.pack`, pack);
    await publish(this.objects.folder, `objects/pack/${name}.idx`, index);
    this.objects.loadNewPacks();
  }
}

export function idOf(object: GitObject): string {
  return createHash('sha1').update(header(object)).update(object.content).digest('hex');
}

function header({ type, content }: GitObject): string {
  return `${type} ${content.length}\0`;
}

function compress(content: Buffer): Buffer | Promise<Buffer> {
  const options = { level: 1, chunkSize: content.length + 128 };
  return content.length < THREAD_BYTES ? deflateSync(content, options) : promisify(deflate)(content, options);
}
