import type { Stats } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { count } from '../../../workflows/words.js';
import { isWithin } from '../../util/files.js';
import { entriesIn, inspect } from '../../util/inspect.js';
import type { Hits } from '../reading/hits.js';
import type { Effect } from '../rules/rule.js';
import type { GuardContext } from '../types.js';
import { BuildOutput } from './build-output.js';
import type { Reach } from './moves.js';
import { isScratch, isUsers } from './ownership.js';
import { list } from './wording.js';

const MAX_VISITED = 20_000;

/** Adds up what the user would lose: files that they made or changed, and that no build makes again. */
export class Loss {
  private readonly output: BuildOutput;
  private readonly places: string[] = [];
  private readonly doubts: string[] = [];
  private readonly visited = new Set<string>();
  private files = 0;
  private outside = false;
  private allUnsaved = true;

  constructor(
    private readonly context: GuardContext,
    private readonly hits: Hits,
  ) {
    this.output = new BuildOutput(context);
  }

  /** Counts a file, or all that is in a folder, and notes it as a hit. */
  async add(named: string, { recursive = false, through = false, unsavedOnly = false }: Reach): Promise<void> {
    const { context } = this;
    const found = inspect(context.hostPath(named));
    const path = found && (recursive || !found.isDirectory()) ? this.hits.add(named, { through }) : undefined;
    const stats = path && inspect(context.hostPath(path));
    if (!path || !stats) return;
    // The question about build output comes last, since it may run git.
    if (stats.isDirectory() ? !recursive : !(await this.counts(path, stats, unsavedOnly))) return;
    if (isScratch(path, context) || (await this.output.contains(path))) return;

    const before = this.files;
    const whole = await this.walk(path, unsavedOnly);
    const unsure = !whole && this.files === before && (await isUsers(path, stats, context));
    if (this.files === before && !unsure) return;
    const inside = isWithin(context.workspace, path);
    const name = inside ? relative(context.workspace, path) || 'the whole workspace' : path;
    if (unsure) this.doubt(`${name}, which is too large to count`);
    else this.places.push(name);
    this.outside ||= !inside;
    this.allUnsaved &&= unsavedOnly;
  }

  /** Notes something that would go, and that cannot be counted. */
  doubt(what: string): void {
    this.doubts.push(what);
  }

  effect(): Effect | undefined {
    const amount = `${this.visited.size >= MAX_VISITED ? 'at least ' : ''}${count(this.files, 'file')}`;
    const files = `${amount} of yours${this.allUnsaved ? ' that no checkpoint holds' : ''}`;
    const parts = [this.files > 0 && `${files}: ${list(this.places)}`, list(this.doubts)];
    const scope = parts.filter(Boolean).join(', and ');
    return scope ? { scope, outside: this.outside } : undefined;
  }

  private async counts(path: string, stats: Stats, unsavedOnly: boolean): Promise<boolean> {
    if (unsavedOnly && (!stats.isFile() || (await this.context.isSaved(path)))) return false;
    return isUsers(path, stats, this.context);
  }

  /** False if it had to stop early. */
  private async walk(root: string, unsavedOnly: boolean): Promise<boolean> {
    const queue = [root];
    for (const path of queue) {
      if (this.visited.size >= MAX_VISITED) return false;
      if (this.visited.has(path)) continue;
      this.visited.add(path);
      const stats = inspect(this.context.hostPath(path));
      if (!stats || (await this.output.is(path, basename(path)))) continue;
      const children = stats.isDirectory() ? entriesIn(this.context.hostPath(path)) : [];
      for (const { name } of children) queue.push(join(path, name));
      const isLeaf = !stats.isDirectory() || (path === root && children.length === 0);
      if (isLeaf && (await this.counts(path, stats, unsavedOnly))) this.files++;
    }
    return true;
  }
}
