import type { Report, Task } from '../../workflows/contract.js';

/**
 * The report that each goal's activity last returned. Anyone who reaches Temporal can complete an activity, but not a
 * local one, so the workflow asks here before it believes a report.
 */
export class Receipts {
  private readonly latest = new Map<string, string>();

  keep(task: Task, report: Report): Report {
    this.latest.set(task.run, JSON.stringify([task.move, report]));
    return report;
  }

  has(task: Task, report: unknown): boolean {
    return this.latest.get(task.run) === JSON.stringify([task.move, report]);
  }

  forget(run: string): void {
    this.latest.delete(run);
  }
}
