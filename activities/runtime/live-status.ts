import type { GoalFolder, Live } from '../store/goal-folder.js';

const WRITE_EVERY_MS = 100;

/** Keeps the folder's live view nearly current, without a write for every quick step. */
export class LiveStatus {
  private latest: Live | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly folder: GoalFolder) {}

  show(live: Live): void {
    this.latest = live;
    this.timer ??= setTimeout(() => this.flush(), WRITE_EVERY_MS).unref();
  }

  flush(): void {
    clearTimeout(this.timer);
    try {
      if (this.latest) this.folder.writeLive(this.latest);
    } catch {
      // Only a view. The journal's next write meets the same full disk, and reports it.
    }
    this.latest = this.timer = undefined;
  }
}
