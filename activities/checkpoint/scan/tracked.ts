import { readGit } from '../../util/workspace-git.js';
import { statOf } from '../disk.js';
import { Pace } from '../pace.js';
import { below, type RawPath, toText } from '../raw-paths.js';
import { findRepository } from './repository.js';

/** What the repositories in a workspace track. Git is asked again only when a repository's index has changed. */
export class Tracked {
  readonly #known = new Map<RawPath, { stamp: string; paths: Set<RawPath> }>();

  /** The tracked files of the repository at `folder`, and the folders above them, relative to `folder`. */
  async in(root: RawPath, folder: RawPath, pace = new Pace()): Promise<ReadonlySet<RawPath>> {
    const top = below(root, folder);
    const repository = findRepository(top);
    const index = repository && statOf(`${repository.own}/index`);
    if (!index?.isFile()) return new Set();
    const stamp = `${index.ino} ${index.size} ${index.ctimeMs}`;
    const known = this.#known.get(folder);
    if (known?.stamp === stamp) return known.paths;

    const listing = await readGit(toText(top), ['ls-files', '-z'], { workspace: toText(root) });
    const paths = new Set<RawPath>();
    for (const [file] of listing?.toString('latin1').matchAll(/[^\0]+/g) ?? []) {
      if (pace.due) await pace.rest();
      for (let path = file; !paths.has(path); path = path.slice(0, Math.max(0, path.lastIndexOf('/')))) paths.add(path);
    }
    if (listing) this.#known.set(folder, { stamp, paths });
    return paths;
  }
}
