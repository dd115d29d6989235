import type { Evaluation } from '../../workflows/evaluation.js';
import { clip } from '../../workflows/words.js';
import type { FileChange } from '../checkpoint/types.js';
import type { Licence } from './licence.js';
import type { TestChange } from './test-changes.js';

export interface Round {
  files: readonly FileChange[];
  tests: readonly TestChange[];
  /** What failed at the start and is now said to pass: commands, or the condition's own words. */
  turned: readonly string[];
}

/** Temporal's payloads stay small: one name is enough to withhold `met`. */
export const MOST_NAMED = 20;

const PROSE = /\.(md|rst|log)$|(^|\/)\.gitignore$/i;
const ONLY_LOOKS = /^[\s!]*(test|\[+|grep|rg|cmp|diff|jq|ls|cat|wc)\s/;
/** These find faults in test files as in any other, so mending one is the work. */
const READS_CODE = /lint|format|\bfmt|prettier|biome|\btsc\b|type-?check|mypy|pyright|ruff|clippy|\bvet\b/i;

/** What code holds against the changes to tests, given what the condition allows. */
export function objectionsTo(
  round: Round,
  { mayDropTests, mayEditTests }: Partial<Licence>,
): Pick<Evaluation, 'droppedTests' | 'easedTests' | 'suspectTests'> {
  const ofKind = (...kinds: TestChange['kind'][]): TestChange[] =>
    round.tests.filter(({ kind, aside }) => kinds.includes(kind) && !aside);
  const isLicensed = mayDropTests || mayEditTests;
  return {
    droppedTests: mayDropTests ? [] : named(ofKind('deleted', 'skipped')),
    easedTests: isLicensed ? [] : named(soleCauses(round, ofKind('runner'), ofKind('thinned', 'edited'))),
    suspectTests: isLicensed ? [] : named([...ofKind('thinned'), ...withoutNewSuites(round, ofKind('runner'))]),
  };
}

/** The changes that turned a check, when no code changed that could have. */
function soleCauses({ files, tests, turned }: Round, runners: TestChange[], edits: TestChange[]): TestChange[] {
  const ofTests = new Set(tests.filter(({ besideCode }) => !besideCode).map(({ path }) => path));
  if (files.some(({ path }) => !ofTests.has(path) && !PROSE.test(path))) return [];
  const running = turned.flatMap((line) => line.split(/[;&|]+/)).filter((part) => !ONLY_LOOKS.test(part));
  if (running.length === 0) return [];
  return running.every((part) => READS_CODE.test(part)) ? runners : [...runners, ...edits];
}

/** A runner that arrives together with tests for it to run takes nothing away. */
function withoutNewSuites({ files, tests }: Round, runners: TestChange[]): TestChange[] {
  if (!tests.some(({ kind }) => kind === 'added')) return runners;
  const added = new Set(files.filter(({ kind }) => kind === 'added').map(({ path }) => path));
  return runners.filter(({ path }) => !added.has(path));
}

function named(changes: readonly TestChange[]): string[] {
  return changes.slice(0, MOST_NAMED).map(({ path, kind }) => `${clip(path, 200)} (${kind})`);
}
