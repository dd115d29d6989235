import type { Loaded } from '../sandbox/instructions/types.js';
import type { Entry } from './entries.js';

/** Which instructions the working model has been given, and where it has worked since its last request. */
export class InstructionsLog {
  /** `bytes` counts only what came after the start. */
  readonly loaded: Loaded = { paths: [], rules: [], bytes: 0 };
  /** The messages that gave instructions after the start. A fresh conversation gets them again. */
  readonly later: string[] = [];
  readonly visited = new Set<string>();

  take(entry: Entry): void {
    if (entry.type === 'project_context' && entry.context.loaded) this.add({ ...entry.context.loaded, bytes: 0 });
    if (!('role' in entry) || entry.role !== 'work') return;
    if (entry.type === 'message' && entry.loaded) {
      this.add(entry.loaded);
      this.later.push(entry.text);
    }
    if (entry.type === 'request') this.visited.clear();
    if (entry.type !== 'result') return;
    for (const path of Object.keys(entry.saw ?? {})) this.visited.add(path);
    if (entry.ran) this.visited.add(entry.ran.cwd);
  }

  private add({ paths, rules, bytes }: Loaded): void {
    this.loaded.paths.push(...paths);
    this.loaded.rules.push(...rules);
    this.loaded.bytes += bytes;
  }
}
