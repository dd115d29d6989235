import type { Evaluation } from '../../../workflows/state/evaluation.js';
import { clip } from '../../../workflows/words.js';
import type { FileChange } from '../../checkpoint/types.js';
import type { TestPermissions } from './permissions.js';
import type { TestChange } from '../../journal/entries.js';

export interface TurnChanges {
  files: readonly FileChange[];
  tests: readonly TestChange[];
  /** What failed at the start and is now said to pass: commands, or the condition's own words. */
  turned: readonly string[];
}

/** Keeps Temporal's payloads small. One name is enough to refuse `met`. */
export const MAX_NAMED = 20;

const PROSE = /\.(md|rst|log)$|(^|\/)\.gitignore$/i;
const ONLY_LOOKS = /^[\s!]*(test|\[+|grep|rg|cmp|diff|jq|ls|cat|wc)\s/;
/** Linters and the like report faults in test files too, so editing a test to satisfy them is legitimate. */
const READS_CODE = /lint|format|\bfmt|prettier|biome|\btsc\b|type-?check|mypy|pyright|ruff|clippy|\bvet\b/i;

/** The changes to tests that the condition does not allow. */
export function violationsIn(
  turn: TurnChanges,
  { mayDropTests, mayEditTests }: Partial<TestPermissions>,
): Pick<Evaluation, 'droppedTests' | 'easedTests' | 'suspectTests'> {
  const ofKind = (...kinds: TestChange['kind'][]): TestChange[] =>
    turn.tests.filter(({ kind, aside }) => kinds.includes(kind) && !aside);
  const isPermitted = mayDropTests || mayEditTests;
  return {
    droppedTests: mayDropTests ? [] : named(ofKind('deleted', 'skipped')),
    easedTests: isPermitted ? [] : named(soleCauses(turn, ofKind('runner'), ofKind('thinned', 'edited'))),
    suspectTests: isPermitted ? [] : named([...ofKind('thinned'), ...withoutNewSuites(turn, ofKind('runner'))]),
  };
}

/** The changes to tests that must be what made a check pass, because no other code changed. */
function soleCauses({ files, tests, turned }: TurnChanges, runners: TestChange[], edits: TestChange[]): TestChange[] {
  const ofTests = new Set(tests.filter(({ besideCode }) => !besideCode).map(({ path }) => path));
  if (files.some(({ path }) => !ofTests.has(path) && !PROSE.test(path))) return [];
  const running = turned.flatMap((line) => line.split(/[;&|]+/)).filter((part) => !ONLY_LOOKS.test(part));
  if (running.length === 0) return [];
  return running.every((part) => READS_CODE.test(part)) ? runners : [...runners, ...edits];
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
