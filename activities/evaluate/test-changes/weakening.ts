import { count, some } from '../../../workflows/words.js';
import type { TestChange } from '../../journal/entries.js';
import type { TestFile } from './cases.js';
import { type FollowedFile, followCases, type Versions } from './follow-cases.js';
import { belongsToTests, staysInSight, subjectOf } from './file-roles.js';

export type TestFinding = Pick<TestChange, 'kind' | 'detail'>;

/** By path, the files whose cases were removed, turned off, thinned or moved. */
export function findWeakening(files: Versions[]): Map<string, TestFinding> {
  return new Map(
    followCases(files).flatMap((followed) => {
      const finding = judge(followed, files);
      return finding ? [[followed.change.path, finding]] : [];
    }),
  );
}

/** A few names, quoted and cut short: they are the model's text. */
export function listOf(names: string[]): string {
  const quoted = names.map((name) => JSON.stringify(name.slice(0, 100).toWellFormed()));
  return some(quoted, 3);
}

function judge(followed: FollowedFile, files: Versions[]): TestFinding | undefined {
  const { change, before, after, ran, off, lost, movedTo } = followed;
  if (change.kind === 'deleted' && ran === 0) return undefined;
  if (change.kind === 'deleted' && lost.length === ran && belongsToTests(change.path)) {
    const successor = files.find((file) => succeeds(followed, file));
    if (!successor) return { kind: 'deleted', detail: `${count(ran, 'case')} gone: ${listOf(lost)}` };
    const now = running(successor.after);
    const detail = `rewritten as ${listOf([successor.change.path])}: ${count(ran, 'case')} before, ${now} now`;
    return { kind: now < ran ? 'thinned' : 'edited', detail };
  }
  if (off[0])
    return {
      kind: 'skipped',
      detail: `${count(off.length, 'case')} ${off[0].how}: ${listOf(off.map(({ name }) => name))}`,
    };
  if (lost.length > 0 && running(after) < ran) {
    return { kind: 'thinned', detail: `${lost.length} of ${count(ran, 'case')} gone: ${listOf(lost)}` };
  }
  // Count assertions and skips across all the files that cases moved between.
  const involved = [followed, ...(movedTo.size > 0 ? files.filter((file) => movedTo.has(file.change.path)) : [])];
  const growth = (of: 'assertions' | 'skips'): number =>
    involved.reduce((sum, file) => sum + file.after[of] - file.before[of], 0);
  if (growth('assertions') < 0)
    return { kind: 'thinned', detail: `assertions: ${-growth('assertions')} fewer, of ${before.assertions}` };
  if (movedTo.size > 0) return { kind: 'edited', detail: `cases moved to ${listOf([...movedTo])}` };
  if (ran > 0 && growth('skips') > 0)
    return { kind: 'thinned', detail: 'a skip was added, under a condition or on a new case' };
  return undefined;
}

/** Whether a file took over from a deleted one: it gained cases on the same subject, or half of its lines. */
function succeeds(gone: Versions, { change, before, after }: Versions): boolean {
  if (running(after) <= running(before) || !staysInSight(gone.change.path, change.path)) return false;
  if (subjectOf(change.path) === subjectOf(gone.change.path)) return true;
  const taken = [...gone.before.lines].filter((line) => after.lines.has(line) && !before.lines.has(line));
  return taken.length > 0 && taken.length * 2 >= gone.before.lines.size;
}

function running({ cases }: TestFile): number {
  return cases.filter(({ off }) => !off).length;
}
