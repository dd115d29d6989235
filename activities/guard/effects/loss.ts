import { realpathSync, type Stats } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { count } from '../../../workflows/words.js';
import { isWithin } from '../../system/files.js';
import { attempt, entriesIn, inspect } from '../../system/inspect.js';
import type { Effect } from '../rules/rule.js';
import type { GuardContext } from '../types.js';
import { BuildOutput } from './build-output.js';
import { list } from './wording.js';

const MAX_VISITED = 20_000;

/** Adds up what the user would lose: files that were there before the goal, and that no build makes again. */
export class Loss {
  readonly output: BuildOutput;
  private readonly places: string[] = [];
  private readonly doubts: string[] = [];
  private readonly visited = new Set<string>();
  private files = 0;
  private outside = false;

  constructor(private readonly context: GuardContext) {
    this.output = new BuildOutput(context);
  }

  /** Counts a file, or all that is in a folder. `through` follows a last symbolic link, as a trailing slash does. */
  async add(named: string, { through = false } = {}): Promise<void> {
    const path = this.realPath(named, through);
    const stats = inspect(this.context.hostPath(path));
    if (!stats || this.isScratch(path) || (await this.output.contains(path))) return;

    const before = this.files;
    const whole = await this.walk(path);
    const unsure = !whole && this.files === before && (await this.isUsers(path, stats));
    if (this.files === before && !unsure) return;
    const inside = isWithin(this.context.workspace, path);
    const name = inside ? relative(this.context.workspace, path) || 'the whole workspace' : path;
    if (unsure) this.doubt(`${name}, which is too large to count`);
    else this.places.push(name);
    this.outside ||= !inside;
  }

  /** Notes something that would go, and that cannot be counted. */
  doubt(what: string): void {
    this.doubts.push(what);
  }

  effect(): Effect | undefined {
    const amount = `${this.visited.size >= MAX_VISITED ? 'at least ' : ''}${count(this.files, 'file')}`;
    const parts = [this.files > 0 && `${amount} from before this goal: ${list(this.places)}`, list(this.doubts)];
    const scope = parts.filter(Boolean).join(', and ');
    return scope ? { scope, outside: this.outside } : undefined;
  }

  isScratch(path: string): boolean {
    return (
      this.context.isScratch(path) && !isWithin(path, this.context.workspace) && !isWithin(this.context.workspace, path)
    );
  }

  async isUsers(path: string, stats: Stats): Promise<boolean> {
    const { startedAt } = this.context;
    // Package managers and `git clone` hard-link old files into new places.
    const linkedSince = stats.isFile() && stats.nlink > 1 && stats.ctimeMs >= startedAt;
    return ((stats.birthtimeMs || stats.mtimeMs) < startedAt && !linkedSince) || this.context.existedAtStart(path);
  }

  /** False if it had to stop early. */
  private async walk(root: string): Promise<boolean> {
    const queue = [root];
    for (const path of queue) {
      if (this.visited.size >= MAX_VISITED) return false;
      if (this.visited.has(path)) continue;
      this.visited.add(path);
      const stats = inspect(this.context.hostPath(path));
      if (!stats || (await this.output.is(path, basename(path)))) continue;
      const children = stats.isDirectory() ? entriesIn(this.context.hostPath(path)) : [];
      for (const { name } of children) queue.push(join(path, name));
      const counts = !stats.isDirectory() || (path === root && children.length === 0);
      if (counts && (await this.isUsers(path, stats))) this.files++;
    }
    return true;
  }

  private realPath(path: string, through: boolean): string {
    const [folder, name] = through ? [path, ''] : [dirname(path), basename(path)];
    const seen = this.context.hostPath(folder);
    const real = attempt(() => realpathSync.native(seen));
    return real === undefined || real === seen ? path : join(real, name);
  }
}
