import { createHash } from 'node:crypto';
import { resolve } from 'node:path';
import { birthTime } from '../../util/inspect.js';
import { GIT_OPERATIONS } from '../../util/workspace-git.js';
import { namesIn, readPlain, realPath, rootOf, statOf } from '../disk.js';
import type { Pace } from '../pace.js';
import { type RawPath, toText } from '../raw-paths.js';

/** A worktree has its own HEAD and index, and shares the rest. */
interface Repository {
  own: RawPath;
  common: RawPath;
}

const MAX_BYTES = 2 ** 26;

/** The repository whose top level is this folder. */
export function findRepository(folder: RawPath): Repository | undefined {
  const pointer = /^gitdir: (.+)/.exec(readText(`${folder}/.git`))?.[1];
  const own = realPath(resolve(folder, pointer ?? '.git'));
  if (!own || !statOf(`${own}/HEAD`)) return undefined;
  return { own, common: realPath(resolve(own, readText(`${own}/commondir`))) ?? own };
}

/** The checkout's branch and any unfinished operation. It is read before every step, so it does not run git. */
export class Checkout {
  #repository: Repository | undefined;

  constructor(private readonly workspace: string) {}

  /** Null if HEAD is detached, undefined without a repository. */
  branch(): string | null | undefined {
    const folder = this.#gitFolder();
    const head = folder && readText(`${folder}/HEAD`);
    return head ? toText(/^ref: refs\/heads\/(.+)/.exec(head)?.[1] ?? '') || null : undefined;
  }

  unfinishedOperation(): { name: string; beganAt: number } | undefined {
    const folder = this.#gitFolder();
    for (const [file, name] of folder ? Object.entries(GIT_OPERATIONS) : []) {
      const stats = statOf(`${folder}/${file}`);
      if (stats) return { name, beganAt: birthTime(stats) };
    }
    return undefined;
  }

  #gitFolder(): RawPath | undefined {
    return (this.#repository ??= findRepository(rootOf(this.workspace)))?.own;
  }
}

/** A digest of HEAD and the refs, which packing them does not change. Empty without a repository. */
export async function digestRefs(root: RawPath, pace: Pace): Promise<string> {
  const repository = findRepository(root);
  if (!repository) return '';
  const { own, common } = repository;
  const refs = new Map([['HEAD', readText(`${own}/HEAD`)]]);
  for (const [, id = '', name = ''] of readText(`${common}/packed-refs`).matchAll(/^([0-9a-f]+) (.+)$/gm)) {
    if (pace.due) await pace.rest();
    refs.set(name, id);
  }
  const pending = ['refs', 'reftable/tables.list'];
  for (const name of pending) {
    if (pace.due) await pace.rest();
    const path = `${common}/${name}`;
    const stats = statOf(path);
    if (stats?.isFile() && !name.endsWith('.lock')) refs.set(name, readText(path));
    for (const child of (stats?.isDirectory() && namesIn(path)) || []) pending.push(`${name}/${child}`);
  }
  const lines = Array.from(refs, ([name, value]) => `${name} ${value}`);
  return createHash('sha1').update(lines.sort().join('\n')).digest('hex');
}

function readText(path: RawPath): string {
  return (
    readPlain(path, MAX_BYTES)
      ?.toString('latin1')
      .replace(/\r?\n$/, '') ?? ''
  );
}
