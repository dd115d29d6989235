import { Pace } from '../checkpoint/pace.js';
import type { Checkpoints, FileChange, FilePatch } from '../checkpoint/types.js';
import type { TestChange } from '../journal/entries.js';
import { redactPatch } from '../sandbox/secrets/patch.js';
import type { Redact } from '../sandbox/secrets/redact.js';
import { findTestChanges } from './test-changes/test-changes.js';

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

export type ChangesBetween = (start: string, to: string) => Promise<Changes>;

export function changesIn(store: Checkpoints, checks: readonly string[], redact: Redact): ChangesBetween {
  return async (start, to) => {
    const from = await store.withoutGoal(start, to);
    const files = await store.changes(from, to);
    return {
      files,
      hasIgnored: files.length === 0 && (await store.ignoredChanges(start, to)).length > 0,
      tests: await findTestChanges(store, from, to, files, checks),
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
