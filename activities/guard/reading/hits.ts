import { realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isWithin } from '../../util/files.js';
import { attempt, inspect } from '../../util/inspect.js';
import type { GuardContext } from '../types.js';

const DEVICE = /^\/(dev(?!\/shm\/)|proc|sys)\//;

/** The files and folders of the workspace that a line would delete, move, overwrite or append to. */
export class Hits {
  private readonly paths = new Set<string>();

  constructor(private readonly context: GuardContext) {}

  /** Gives the real path, or undefined if nothing is there to be hit. `through` follows a last symbolic link. */
  add(named: string, { through = false } = {}): string | undefined {
    const { workspace } = this.context;
    // Such a path would lead to this process's own files, as /dev/stdout does.
    if (DEVICE.test(named) || !inspect(this.context.hostPath(named))) return undefined;
    const path = this.realPath(named, through);
    if (DEVICE.test(path)) return undefined;
    if (isWithin(workspace, path)) this.paths.add(path);
    else if (isWithin(path, workspace)) this.paths.add(workspace);
    return path;
  }

  /** As a field of a decision. It leaves out what lies in a folder that is hit as a whole. */
  field(): { hits?: string[] } {
    const isCovered = (path: string): boolean =>
      path !== this.context.workspace && (this.paths.has(dirname(path)) || isCovered(dirname(path)));
    return this.paths.size > 0 ? { hits: [...this.paths].filter((path) => !isCovered(path)) } : {};
  }

  private realPath(path: string, through: boolean): string {
    const [folder, name] = through ? [path, ''] : [dirname(path), basename(path)];
    const seen = this.context.hostPath(folder);
    const real = attempt(() => realpathSync.native(seen));
    return real === undefined || real === seen ? path : join(real, name);
  }
}
