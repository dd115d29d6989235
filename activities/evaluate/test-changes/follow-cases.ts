import type { FileChange } from '../../checkpoint/types.js';
import type { TestCase, TestFile } from './cases.js';
import { staysInSight } from './file-roles.js';

/** A changed file, with the cases that a runner finds in it before and after. */
export interface Versions {
  change: FileChange;
  before: TestFile;
  after: TestFile;
}

type Counts = Pick<TestFile, 'assertions' | 'skips'> & { running: number };

/** The little that is kept of a file's versions, since those of all files would not fit in memory. */
export interface ChangedFile {
  change: FileChange;
  before: Counts;
  after: Counts;
  /** The cases that ran in it and no longer do. `stayed` is one of the same name that is turned off. */
  left: { was: TestCase; stayed: TestCase | undefined; isCommentedOut: boolean }[];
  hasNewCases: boolean;
  /** The distinctive lines of a deleted file. */
  lostLines: string[];
}

/** What became of the cases that left a file. */
export interface Fates {
  off: { name: string; how: string }[];
  lost: string[];
  movedTo: Set<string>;
}

/** A case that is new to its file, and so may be one that left another. */
interface Arrival extends TestCase {
  path: string;
}

/** Shorter bodies are too much alike to tell one case from another. */
const TELLING_BODY = 12;
/** Limits the search among cases with the same name or body. */
const MAX_ALIKE = 500;

export function changedFile({ change, before, after }: Versions): ChangedFile {
  const { pairs, fresh } = pairByName(before.cases, after.cases);
  const left = pairs.flatMap(([was, stayed]) => {
    const isCommentedOut = after.commented.has(was.name) && !before.commented.has(was.name);
    return !stayed || stayed.off ? { was, stayed, isCommentedOut } : [];
  });
  const lostLines = change.kind === 'deleted' ? [...before.lines] : [];
  return { change, before: countsOf(before), after: countsOf(after), left, hasNewCases: fresh.length > 0, lostLines };
}

/** The new cases that have the name or the body of one that left. */
export class Arrivals {
  readonly #byKey = new Map<string, Arrival[]>();
  readonly #claimed = new Set<Arrival>();

  constructor(files: readonly ChangedFile[]) {
    for (const { left } of files) for (const { was } of left) for (const key of keysOf(was)) this.#byKey.set(key, []);
  }

  add({ change: { path }, before, after }: Versions): void {
    for (const found of pairByName(before.cases, after.cases).fresh) {
      const arrival = { ...found, path };
      for (const alike of keysOf(found).map((key) => this.#byKey.get(key))) {
        if (alike && alike.length < MAX_ALIKE) alike.push(arrival);
      }
    }
  }

  /** Follows each case that left a file to where it is now. */
  follow({ change: { path }, left }: ChangedFile): Fates {
    const fates: Fates = { off: [], lost: [], movedTo: new Set() };
    for (const { was, stayed, isCommentedOut } of left) {
      const { name } = was;
      const arrived = this.#claim(was, path, stayed !== undefined);
      const now = arrived ?? stayed;
      if (arrived && arrived.path !== path) fates.movedTo.add(arrived.path);
      if (now?.off) fates.off.push({ name, how: now.off });
      else if (now) continue;
      else if (isCommentedOut) fates.off.push({ name, how: 'commented out' });
      else fates.lost.push(name);
    }
    return fates;
  }

  /** A case that is now skipped in its old place counts as moved only if a copy of its body runs elsewhere. */
  #claim(was: TestCase, path: string, stayed: boolean): Arrival | undefined {
    const alike = keysOf(was).flatMap((key) => this.#byKey.get(key) ?? []);
    const search = (fits: (found: Arrival) => boolean): Arrival | undefined =>
      alike.find((found) => !this.#claimed.has(found) && fits(found) && staysInSight(path, found.path));
    const arrival = stayed
      ? search(({ off, body }) => !off && body === was.body)
      : (search(({ off }) => !off) ?? search(() => true));
    if (arrival) this.#claimed.add(arrival);
    return arrival;
  }
}

function countsOf({ cases, assertions, skips }: TestFile): Counts {
  return { running: cases.filter(({ off }) => !off).length, assertions, skips };
}

/** Pairs each case that ran with a case of the same name. Where names repeat, those that still run are paired first. */
function pairByName(
  before: TestCase[],
  after: TestCase[],
): { pairs: [TestCase, TestCase | undefined][]; fresh: TestCase[] } {
  const byName = new Map<string, TestCase[]>();
  for (const found of after.toSorted((a, b) => Number(!!a.off) - Number(!!b.off))) {
    if (!byName.get(found.name)?.push(found)) byName.set(found.name, [found]);
  }
  // Cases that were already skipped are not counted as newly skipped.
  for (const { name, off } of before) if (off && byName.get(name)?.at(-1)?.off) byName.get(name)?.pop();
  const pairs = before
    .filter(({ off }) => !off)
    .map((was): [TestCase, TestCase | undefined] => [was, byName.get(was.name)?.shift()]);
  return { pairs, fresh: [...byName.values()].flat() };
}

/** Names are compared loosely, since a port to another framework respells them: `test_adds_up`, `'adds up'`. */
function keysOf({ name, body }: TestCase): string[] {
  const words = name.toLowerCase().replace(/^(test|should)|[^\p{L}\p{N}]/gu, '');
  return [...(body.length >= TELLING_BODY ? [`body ${body}`] : []), `name ${words}`];
}
