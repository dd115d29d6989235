// The thread in which tests are compared, since a turn can change any amount of them.
import { filesAt } from '../../checkpoint/files-at.js';
import { Objects } from '../../checkpoint/git/objects.js';
import type { FileChange } from '../../checkpoint/types.js';
import { answerInThread } from '../../util/thread.js';
import { findTestChanges } from './test-changes.js';

export interface Comparison {
  /** The folder of the checkpoints, and two commits that are saved in it. */
  folder: string;
  from: string;
  to: string;
  changes: readonly FileChange[];
  checks: readonly string[];
}

answerInThread(({ folder, from, to, changes, checks }: Comparison) => {
  const objects = new Objects(folder);
  return findTestChanges(filesAt(objects, from), filesAt(objects, to), changes, checks);
});
