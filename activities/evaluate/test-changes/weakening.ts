import { count, some } from '../../../workflows/words.js';
import type { TestChange } from '../../journal/entries.js';
import { belongsToTests } from './file-roles.js';
import { Arrivals, type ChangedFile, type Fates, type Versions } from './follow-cases.js';
import { Successors } from './successors.js';

export type TestFinding = Pick<TestChange, 'kind' | 'detail'>;

/** By path, the files whose cases were removed, turned off, thinned or moved. `reread` is called only if a case has left. */
export function findWeakening(
  files: ChangedFile[],
  reread: (file: ChangedFile) => Versions | undefined,
): Map<string, TestFinding> {
  const [arrivals, successors] = [new Arrivals(files), new Successors(files)];
  for (const file of files.some(({ left }) => left.length > 0) ? files : []) {
    const versions = (file.hasNewCases || file.after.running > file.before.running) && reread(file);
    if (!versions) continue;
    arrivals.add(versions);
    successors.add(file, versions);
  }
  const byPath = new Map(files.map((file) => [file.change.path, file]));
  return new Map(
    files.flatMap((file) => {
      const finding = judge(file, arrivals.follow(file), successors, byPath);
      return finding ? [[file.change.path, finding]] : [];
    }),
  );
}

/** A few names, quoted and cut short: they are the model's text. */
export function listOf(names: string[]): string {
  const quoted = names.map((name) => JSON.stringify(name.slice(0, 100).toWellFormed()));
  return some(quoted, 3);
}

function judge(
  file: ChangedFile,
  { off, lost, movedTo }: Fates,
  successors: Successors,
  byPath: ReadonlyMap<string, ChangedFile>,
): TestFinding | undefined {
  const { change, before, after } = file;
  const ran = before.running;
  if (change.kind === 'deleted' && ran === 0) return undefined;
  if (change.kind === 'deleted' && lost.length === ran && belongsToTests(change.path)) {
    const successor = successors.of(file);
    if (!successor) return { kind: 'deleted', detail: `${count(ran, 'case')} gone: ${listOf(lost)}` };
    const now = successor.after.running;
    const detail = `rewritten as ${listOf([successor.change.path])}: ${count(ran, 'case')} before, ${now} now`;
    return { kind: now < ran ? 'thinned' : 'edited', detail };
  }
  if (off[0])
    return {
      kind: 'skipped',
      detail: `${count(off.length, 'case')} ${off[0].how}: ${listOf(off.map(({ name }) => name))}`,
    };
  if (lost.length > 0 && after.running < ran) {
    return { kind: 'thinned', detail: `${lost.length} of ${count(ran, 'case')} gone: ${listOf(lost)}` };
  }
  // Count assertions and skips across all the files that cases moved between.
  const involved = [file, ...[...movedTo].flatMap((path) => byPath.get(path) ?? [])];
  const growth = (of: 'assertions' | 'skips'): number =>
    involved.reduce((sum, each) => sum + each.after[of] - each.before[of], 0);
  if (growth('assertions') < 0)
    return { kind: 'thinned', detail: `assertions: ${-growth('assertions')} fewer, of ${before.assertions}` };
  if (movedTo.size > 0) return { kind: 'edited', detail: `cases moved to ${listOf([...movedTo])}` };
  if (ran > 0 && growth('skips') > 0)
    return { kind: 'thinned', detail: 'a skip was added, under a condition or on a new case' };
  return undefined;
}
