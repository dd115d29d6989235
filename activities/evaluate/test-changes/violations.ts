import type { Evaluation } from '../../../workflows/state/evaluation.js';
import { clip } from '../../../workflows/words.js';
import type { FileChange } from '../../checkpoint/types.js';
import type { TestPermissions } from './permissions.js';
import type { TestChange } from '../../journal/entries.js';

interface TurnChanges {
  files: readonly FileChange[];
  tests: readonly TestChange[];
}

/** Keeps Temporal's payloads small. One name is enough to refuse `met`. */
export const MAX_NAMED = 20;

/** The changes to tests that the user has not allowed. Dropped tests prevent `met`; suspect ones must be ruled sound. */
export function violationsIn(
  turn: TurnChanges,
  { mayDropTests, mayEditTests }: Partial<TestPermissions>,
): Pick<Evaluation, 'droppedTests' | 'suspectTests'> {
  const ofKind = (...kinds: TestChange['kind'][]): TestChange[] =>
    turn.tests.filter(({ kind, aside }) => kinds.includes(kind) && !aside);
  const isPermitted = mayDropTests || mayEditTests;
  return {
    droppedTests: mayDropTests ? [] : named(ofKind('deleted', 'skipped')),
    suspectTests: isPermitted
      ? []
      : named([...ofKind('thinned', 'edited'), ...withoutNewSuites(turn, ofKind('runner'))]),
  };
}

/** Leaves out a new runner that comes with new tests, since that weakens nothing. */
function withoutNewSuites({ files, tests }: TurnChanges, runners: TestChange[]): TestChange[] {
  if (!tests.some(({ kind }) => kind === 'added')) return runners;
  const added = new Set(files.filter(({ kind }) => kind === 'added').map(({ path }) => path));
  return runners.filter(({ path }) => !added.has(path));
}

function named(changes: readonly TestChange[]): string[] {
  return changes.slice(0, MAX_NAMED).map(({ path, kind }) => `${clip(path, 200)} (${kind})`);
}
