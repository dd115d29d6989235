import type { ReadFile } from '../../checkpoint/files-at.js';
import type { FileChange } from '../../checkpoint/types.js';
import type { TestChange } from '../../journal/entries.js';
import { readTestFile } from './cases.js';
import { runBy, withScripts } from './check-scripts.js';
import { type ChangedFile, changedFile, type Versions } from './follow-cases.js';
import { belongsToTests, hasTestName, isPlainProgram, isRunnerFile, mayHoldCases } from './file-roles.js';
import { changedSettings, holdsRunnerSettings, scriptsIn } from './runner-settings.js';
import { type TestFinding, findWeakening, listOf } from './weakening.js';

const WORST_FIRST: TestFinding['kind'][] = ['deleted', 'skipped', 'thinned', 'runner', 'edited', 'added'];

/**
 * How the tests, and what runs them, changed between two commits: one entry a file, worst first.
 * `deleted` and `skipped` are given only for cases that plainly ran before and plainly do not now.
 */
export function findTestChanges(
  readBefore: ReadFile,
  readAfter: ReadFile,
  changes: readonly FileChange[],
  checks: readonly string[],
): TestChange[] {
  const isRun = runBy(checks, scriptsIn(readBefore('package.json') ?? ''));
  const files: ChangedFile[] = [];
  const findings = new Map<string, Omit<TestChange, 'path'>>();
  for (const change of changes) {
    const versions = readVersions(change, readBefore, readAfter);
    if (versions) files.push(changedFile(versions));
    const runner = !gainsTests(versions) && runnerChange(change, isRun, readBefore, readAfter);
    const aside = runner && isAside(change.path, checks, readBefore, readAfter);
    if (runner) findings.set(change.path, { kind: 'runner', detail: runner, ...(aside && { aside }) });
    else if (belongsToTests(change.path) || versions) findings.set(change.path, plainChange(change));
  }
  const reread = ({ change }: ChangedFile): Versions | undefined => readVersions(change, readBefore, readAfter);
  for (const [path, finding] of findWeakening(files, reread)) findings.set(path, finding);
  const found = Array.from(findings, ([path, finding]): TestChange => ({ path, ...finding }));
  return found.sort((a, b) => WORST_FIRST.indexOf(a.kind) - WORST_FIRST.indexOf(b.kind));
}

function runnerChange(
  { path, kind }: FileChange,
  isRun: (path: string) => boolean,
  readBefore: ReadFile,
  readAfter: ReadFile,
): string | undefined {
  if (isRunnerFile(path)) return `${kind}; it says how tests run`;
  if (!holdsRunnerSettings(path)) return isRun(path) ? `${kind}; a check runs it` : undefined;
  const settings = changedSettings(path, readBefore(path), readAfter(path));
  return settings.length > 0 ? `changed ${listOf(settings)}` : undefined;
}

function isAside(path: string, checks: readonly string[], readBefore: ReadFile, readAfter: ReadFile): boolean {
  if (path !== 'package.json') return isPlainProgram(path);
  const [before = '', after = ''] = [readBefore(path), readAfter(path)];
  const reached = (manifest: string): string => withScripts(['test', ...checks], scriptsIn(manifest)).join('\n');
  const onlyScripts = changedSettings(path, before, after).every((name) => name.startsWith('scripts.'));
  return onlyScripts && reached(before) === reached(after);
}

function readVersions(change: FileChange, readBefore: ReadFile, readAfter: ReadFile): Versions | undefined {
  const { path, kind } = change;
  if (!mayHoldCases(path)) return undefined;
  const before = kind === 'added' ? '' : readBefore(path);
  const after = kind === 'deleted' ? '' : readAfter(path);
  if (before === undefined || after === undefined) return undefined;
  const versions = { change, before: readTestFile(path, before), after: readTestFile(path, after) };
  return belongsToTests(path) || casesDiffer(versions) ? versions : undefined;
}

/** A check may run a test file by name. Adding tests to that file does not count as changing the runner. */
function gainsTests(versions: Versions | undefined): boolean {
  if (!versions || !hasTestName(versions.change.path) || isRunnerFile(versions.change.path)) return false;
  return versions.after.assertions > versions.before.assertions;
}

/** Tests may stand beside other code, as in Rust. */
function casesDiffer({ before, after }: Versions): boolean {
  return (
    after.cases.length + before.cases.length > 0 &&
    JSON.stringify([before.cases, before.skips]) !== JSON.stringify([after.cases, after.skips])
  );
}

function plainChange({ kind, added, removed }: FileChange): TestFinding {
  if (kind === 'deleted') return { kind: 'edited', detail: 'deleted; no running case was recognised in it' };
  const detail = added === null ? 'binary or too large to compare' : `+${added} -${removed} lines`;
  return { kind: kind === 'added' ? 'added' : 'edited', detail };
}
