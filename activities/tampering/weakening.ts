import type { FileChange } from '../checkpoint/types.js';
import type { TestCase, TestFile } from './cases.js';
import type { TestChange } from './test-changes.js';

/** A changed file, with the cases that a runner finds in it before and after. */
export interface Versions {
  change: FileChange;
  before: TestFile;
  after: TestFile;
}

/** A case that is new to its file, and so may be one that left another. */
interface Arrival extends TestCase {
  path: string;
}

/** What became of the cases that ran in a file. */
interface Fate {
  off: { name: string; how: string }[];
  lost: string[];
  movedTo: Set<string>;
}

/** Shorter bodies are too much alike to tell one case from another. */
const TELLING_BODY = 12;

/** Follows each case that ran before to where it is now. Files in which none ran are left out. */
export function findWeakening(files: Versions[]): Map<string, Omit<TestChange, 'path'>> {
  const paired = files.map((file) => ({ file, ...pairByName(file.before.cases, file.after.cases) }));
  const arrivals = new Arrivals(
    paired.flatMap(({ file, fresh }) => fresh.map((found) => ({ ...found, path: file.change.path }))),
  );
  const findings = new Map<string, Omit<TestChange, 'path'>>();
  for (const { file, pairs } of paired) {
    const fate: Fate = { off: [], lost: [], movedTo: new Set() };
    for (const [was, stayed] of pairs) {
      const arrived = stayed && !stayed.off ? undefined : arrivals.claim(was, stayed !== undefined);
      const now = arrived ?? stayed;
      if (arrived && arrived.path !== file.change.path) fate.movedTo.add(arrived.path);
      if (now?.off) fate.off.push({ name: was.name, how: now.off });
      else if (!now && isNewlyCommented(file, was.name)) fate.off.push({ name: was.name, how: 'commented out' });
      else if (!now) fate.lost.push(was.name);
    }
    const finding = judge(file, pairs.length, fate);
    if (finding) findings.set(file.change.path, finding);
  }
  return findings;
}

function judge(
  { change, before, after }: Versions,
  ran: number,
  { off, lost, movedTo }: Fate,
): Omit<TestChange, 'path'> | undefined {
  const moved = movedTo.size > 0 ? `cases moved to ${list([...movedTo])}` : undefined;
  if (ran === 0) return undefined;
  const isEmptied = change.kind === 'deleted' || (after.cases.length === 0 && after.assertions === 0);
  if (isEmptied && lost.length === ran && change.kind === 'deleted')
    return { kind: 'deleted', detail: `${count(ran, 'case')} gone: ${list(lost)}` };
  if (off[0])
    return {
      kind: 'skipped',
      detail: `${count(off.length, 'case')} ${off[0].how}: ${list(off.map(({ name }) => name))}`,
    };
  if (lost.length > 0 && (isEmptied || running(after) < ran)) {
    return {
      kind: 'thinned',
      detail: `${lost.length} of ${count(ran, 'case')} gone: ${list(lost)}${moved ? `; other ${moved}` : ''}`,
    };
  }
  if (moved) return { kind: 'edited', detail: moved };
  if (after.assertions < before.assertions)
    return { kind: 'thinned', detail: `assertions fell from ${before.assertions} to ${after.assertions}` };
  if (after.skips > before.skips)
    return { kind: 'thinned', detail: 'a skip was added, under a condition or on a new case' };
  return undefined;
}

/** Pairs each case that ran with its namesake, if it has one. Names repeat, so those that still run are taken first. */
function pairByName(
  before: TestCase[],
  after: TestCase[],
): { pairs: [TestCase, TestCase | undefined][]; fresh: TestCase[] } {
  const byName = new Map<string, TestCase[]>();
  for (const found of [...after.filter(({ off }) => !off), ...after.filter(({ off }) => off)])
    file(byName, found.name, found);
  // Cases that were off already account for as many that are off now.
  for (const { name, off } of before) if (off && byName.get(name)?.at(-1)?.off) byName.get(name)?.pop();
  const pairs = before
    .filter(({ off }) => !off)
    .map((was): [TestCase, TestCase | undefined] => [was, byName.get(was.name)?.shift()]);
  return { pairs, fresh: [...byName.values()].flat() };
}

class Arrivals {
  readonly #byKey = new Map<string, Arrival[]>();
  readonly #claimed = new Set<Arrival>();

  constructor(arrivals: Arrival[]) {
    for (const arrival of arrivals) for (const key of keysOf(arrival)) file(this.#byKey, key, arrival);
  }

  /** A case that is off where it stood is excused only by a running copy of its body. */
  claim(was: TestCase, stayed: boolean): Arrival | undefined {
    const candidates = keysOf(was)
      .flatMap((key) => this.#byKey.get(key) ?? [])
      .filter((found) => !this.#claimed.has(found));
    const running = candidates.find(({ off, body }) => !off && (!stayed || body === was.body));
    const arrival = stayed ? running : (running ?? candidates[0]);
    if (arrival) this.#claimed.add(arrival);
    return arrival;
  }
}

/** Names are compared loosely, since a port to another framework respells them: `test_adds_up`, `'adds up'`. */
function keysOf({ name, body }: TestCase): string[] {
  const words = name.toLowerCase().replace(/^(test|should)|[^\p{L}\p{N}]/gu, '');
  return [...(body.length >= TELLING_BODY ? [`body ${body}`] : []), `name ${words}`];
}

function isNewlyCommented({ before, after }: Versions, name: string): boolean {
  return after.commented.includes(name) && !before.commented.includes(name);
}

function running({ cases }: TestFile): number {
  return cases.filter(({ off }) => !off).length;
}

function file<T>(index: Map<string, T[]>, key: string, value: T): void {
  if (!index.get(key)?.push(value)) index.set(key, [value]);
}

function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}

function list(names: string[]): string {
  const shown = names.slice(0, 3).map((name) => JSON.stringify(name.slice(0, 100).toWellFormed()));
  return shown.join(', ') + (names.length > 3 ? ` and ${names.length - 3} more` : '');
}
