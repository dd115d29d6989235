import type { FileChange } from '../../checkpoint/types.js';
import type { TestCase, TestFile } from './cases.js';
import { staysInSight } from './file-roles.js';

/** A changed file, with the cases that a runner finds in it before and after. */
export interface Versions {
  change: FileChange;
  before: TestFile;
  after: TestFile;
}

/** What became of the cases that ran in a file. */
export interface FollowedFile extends Versions {
  ran: number;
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

/** Follows each case that ran before to where it is now, by its name or its body. */
export function followCases(files: Versions[]): FollowedFile[] {
  const paired = files.map((file) => ({ file, ...pairByName(file.before.cases, file.after.cases) }));
  const arrivals = new Map<string, Arrival[]>();
  for (const { file, fresh } of paired) {
    for (const arrival of fresh.map((found) => ({ ...found, path: file.change.path }))) {
      for (const key of keysOf(arrival)) if (arrivals.get(key)?.length !== MAX_ALIKE) append(arrivals, key, arrival);
    }
  }
  const claimed = new Set<Arrival>();
  /** A case that is now skipped in its old place counts as moved only if a copy of its body runs elsewhere. */
  const claim = (was: TestCase, path: string, stayed: boolean): Arrival | undefined => {
    const search = (fits: (found: Arrival) => boolean): Arrival | undefined =>
      keysOf(was)
        .map((key) =>
          arrivals.get(key)?.find((found) => !claimed.has(found) && fits(found) && staysInSight(path, found.path)),
        )
        .find(Boolean);
    const arrival = stayed
      ? search(({ off, body }) => !off && body === was.body)
      : (search(({ off }) => !off) ?? search(() => true));
    if (arrival) claimed.add(arrival);
    return arrival;
  };

  return paired.map(({ file, pairs }) => {
    const { path } = file.change;
    const followed: FollowedFile = { ...file, ran: pairs.length, off: [], lost: [], movedTo: new Set() };
    for (const [was, stayed] of pairs.filter(([, now]) => !now || now.off)) {
      const { name } = was;
      const arrived = claim(was, path, stayed !== undefined);
      const now = arrived ?? stayed;
      if (arrived && arrived.path !== path) followed.movedTo.add(arrived.path);
      if (now?.off) followed.off.push({ name, how: now.off });
      else if (now) continue;
      else if (file.after.commented.has(name) && !file.before.commented.has(name))
        followed.off.push({ name, how: 'commented out' });
      else followed.lost.push(name);
    }
    return followed;
  });
}

/** Pairs each case that ran with a case of the same name. Where names repeat, those that still run are paired first. */
function pairByName(
  before: TestCase[],
  after: TestCase[],
): { pairs: [TestCase, TestCase | undefined][]; fresh: TestCase[] } {
  const byName = new Map<string, TestCase[]>();
  for (const found of after.toSorted((a, b) => Number(!!a.off) - Number(!!b.off))) append(byName, found.name, found);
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

function append<T>(index: Map<string, T[]>, key: string, value: T): void {
  if (!index.get(key)?.push(value)) index.set(key, [value]);
}
