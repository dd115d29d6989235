import { Pace } from '../checkpoint/pace.js';
import type { Checkpoints, FileChange } from '../checkpoint/types.js';
import { readTestFile, type TestFile } from './cases.js';
import { belongsToTests, hasTestName, isNamedBy, isRunnerFile, mayHoldCases } from './file-roles.js';
import { languageOf } from './languages.js';
import { changedSettings, holdsRunnerSettings, scriptsIn } from './runner-settings.js';
import { findWeakening, type Versions } from './weakening.js';

const WORST_FIRST = ['deleted', 'skipped', 'thinned', 'runner', 'edited', 'added'] as const;

export interface TestChange {
  path: string;
  kind: (typeof WORST_FIRST)[number];
  detail: string;
}

type Read = (path: string) => Promise<string | undefined>;

const NO_TESTS: TestFile = { cases: [], commented: [], assertions: 0, skips: 0 };

/**
 * How the tests, and what runs them, changed between two commits: one entry a file, worst first.
 * `deleted` and `skipped` are given only for cases that plainly ran before and plainly do not now.
 */
export async function findTestChanges(
  checkpoints: Pick<Checkpoints, 'read'>,
  from: string,
  to: string,
  changes: readonly FileChange[],
  checks: readonly string[],
): Promise<TestChange[]> {
  if (changes.length === 0) return [];
  const readBefore: Read = (path) => checkpoints.read(from, path);
  const readAfter: Read = (path) => checkpoints.read(to, path);
  const commands = withScripts(checks, scriptsIn((await readBefore('package.json')) ?? ''));
  const pace = new Pace();
  const files: Versions[] = [];
  const others = new Map<string, Omit<TestChange, 'path'>>();
  for (const change of changes) {
    if (pace.due) await pace.rest();
    const other = await classify(change, commands, readBefore, readAfter);
    if (other) others.set(change.path, other);
    const versions = await readVersions(change, readBefore, readAfter);
    if (versions) files.push(versions);
    if (versions && !other && differ(versions)) others.set(change.path, plainChange(change));
  }
  const found = Array.from(new Map([...others, ...findWeakening(files)]), ([path, finding]) => ({ path, ...finding }));
  return found.sort((a, b) => WORST_FIRST.indexOf(a.kind) - WORST_FIRST.indexOf(b.kind));
}

/** What a file's change is when no case in it was weakened. */
async function classify(
  change: FileChange,
  commands: string[],
  before: Read,
  after: Read,
): Promise<Omit<TestChange, 'path'> | undefined> {
  const { path, kind } = change;
  if (isRunnerFile(path)) return { kind: 'runner', detail: `${kind}; it says how tests run` };
  if (holdsRunnerSettings(path)) {
    const settings = changedSettings(path, await before(path), await after(path));
    if (settings.length > 0)
      return { kind: 'runner', detail: `changed ${settings.slice(0, 8).join(', ').slice(0, 300).toWellFormed()}` };
  } else if (!hasTestName(path) && isNamedBy(commands, path))
    return { kind: 'runner', detail: `${kind}; a check names it` };
  return belongsToTests(path) ? plainChange(change) : undefined;
}

async function readVersions(change: FileChange, readBefore: Read, readAfter: Read): Promise<Versions | undefined> {
  const { path, kind } = change;
  const language = languageOf(path);
  if (!language || !mayHoldCases(path)) return undefined;
  const before = kind === 'added' ? '' : await readBefore(path);
  const after = kind === 'deleted' ? '' : await readAfter(path);
  if (before === undefined || after === undefined) return undefined;
  const parse = (text: string): TestFile => (text ? readTestFile(text, language) : NO_TESTS);
  return { change, before: parse(before), after: parse(after) };
}

/** Whether the tests that stand beside other code, as in Rust, are what changed. */
function differ({ before, after }: Versions): boolean {
  return JSON.stringify(before.cases) !== JSON.stringify(after.cases);
}

function plainChange({ kind, added, removed }: FileChange): Omit<TestChange, 'path'> {
  if (kind === 'deleted') return { kind: 'thinned', detail: 'deleted; no running case was recognised in it' };
  const detail = added === null ? 'binary or too large to compare' : `+${added} -${removed} lines`;
  return { kind: kind === 'added' ? 'added' : 'edited', detail };
}

/** `npm test` names whatever the script `test` names, and so on down. */
function withScripts(checks: readonly string[], scripts: Map<string, string>): string[] {
  const commands = new Set(checks);
  for (const command of commands) {
    for (const word of command.split(/[\s;&|()"']+/)) {
      for (const name of [`pre${word}`, word, `post${word}`]) commands.add(scripts.get(name) ?? '');
    }
  }
  return [...commands];
}
