import { Pace } from '../checkpoint/pace.js';
import type { Checkpoints, FileChange, FilePatch } from '../checkpoint/types.js';
import type { TestChange } from '../journal/entries.js';
import { redactPatch } from '../sandbox/secrets/patch.js';
import type { Redact } from '../sandbox/secrets/redact.js';
import { withThread } from '../util/thread.js';
import { mayHoldCases } from './test-changes/file-roles.js';
import { findTestChanges } from './test-changes/test-changes.js';
import type { Comparison } from './test-changes/thread-main.js';

/** What the goal has changed since its start. The user's own changes are left out. */
export interface Changes {
  files: FileChange[];
  /** It has changed only ignored files of the user's, which no diff shows. */
  hasIgnored: boolean;
  tests: TestChange[];
  /** Without secrets. */
  patches(limits: Parameters<Checkpoints['patches']>[2]): Promise<FilePatch[]>;
  /** All files that differ from an earlier checkpoint. */
  since(commit: string): Promise<FileChange[]>;
}

/** Starting a thread takes longer than looking at the names of this many files. */
const MAX_COMPARED_HERE = 100;

export type ChangesBetween = (start: string, to: string) => Promise<Changes>;

export function changesIn(
  store: Checkpoints,
  checks: readonly string[],
  redact: Redact,
  signal: AbortSignal,
): ChangesBetween {
  const compareTests = async (from: string, to: string, changes: FileChange[]): Promise<TestChange[]> => {
    if (changes.length <= MAX_COMPARED_HERE && !changes.some(({ path }) => mayHoldCases(path))) {
      return findTestChanges(store.filesAt(from), store.filesAt(to), changes, checks);
    }
    return withThread<Comparison, TestChange[]>('activities/evaluate/test-changes/thread-main.js', (ask) =>
      ask({ folder: store.folder, from, to, changes, checks }, signal),
    );
  };
  return async (start, to) => {
    const from = await store.withoutGoal(start, to);
    const files = await store.changes(from, to);
    return {
      files,
      hasIgnored: files.length === 0 && (await store.ignoredChanges(start, to)).length > 0,
      tests: await compareTests(from, to, files),
      async patches(limits) {
        const pace = new Pace();
        const patches = await store.patches(from, to, limits);
        for (const patch of patches) {
          if (pace.due) await pace.rest();
          patch.text = redactPatch(patch, redact);
        }
        return patches;
      },
      since: (commit) => store.changes(commit, to),
    };
  };
}
