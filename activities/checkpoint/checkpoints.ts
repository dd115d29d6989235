import { isBinary } from '../system/files.js';
import { presenceAt } from './at-start.js';
import { describeChanges, type KnownCounts } from './diff/changes.js';
import { type DiffContext, gitDiff, isKept } from './diff/git-diff.js';
import { describePatches } from './diff/patches.js';
import { Pace } from './pace.js';
import { toRaw } from './raw-paths.js';
import { Recorder } from './recorder.js';
import { restore } from './restore/restore.js';
import { findCommit, listNames, readCommit } from './store/history.js';
import { Objects } from './store/objects.js';
import { compareTrees, type Difference, entryFinder, MODE } from './store/trees.js';
import type { Checkpoint, Checkpoints } from './types.js';

interface Options {
  /** Our git directory. It is made when first needed. */
  folder: string;
  workspace: string;
  /** The state folder of all goals. Like `folder`, it is neither saved nor restored, should it lie in the workspace. */
  home?: string;
}

const MAX_READ_BYTES = 2 ** 20;

/** Several processes may hold the same checkpoints, so long as only one at a time takes or restores. */
export function openCheckpoints({ folder, workspace, home = folder }: Options): Checkpoints {
  const begin = (): { recorder: Recorder; counts: KnownCounts; closing: AbortController } => ({
    recorder: new Recorder(new Objects(folder), workspace, [folder, home]),
    counts: new Map(),
    closing: new AbortController(),
  });
  let state = begin();
  let queue: Promise<unknown> = Promise.resolve();
  let wasThere: ((absolutePath: string) => boolean) | undefined;

  const context = (): DiffContext => ({
    objects: state.recorder.objects,
    workspace,
    pace: new Pace(state.closing.signal),
  });

  function inTurn<T>(work: (recorder: Recorder, pace: Pace) => Promise<T>): Promise<T> {
    const { recorder, closing } = state;
    const result = queue.then(() => {
      closing.signal.throwIfAborted();
      return work(recorder, new Pace(closing.signal));
    });
    queue = result.then(
      () => {},
      () => {},
    );
    return result;
  }

  async function compare(from: string, to: string): Promise<[DiffContext, Difference[]]> {
    const diffing = context();
    const { objects, pace } = diffing;
    return [diffing, await compareTrees(objects, readCommit(objects, from).tree, readCommit(objects, to).tree, pace)];
  }

  return {
    take: (name) => inTurn((recorder, pace) => recorder.record(name, pace)).then(publicPart),
    peek: () => inTurn((recorder, pace) => recorder.record(null, pace)).then(publicPart),
    names: () => listNames(state.recorder.objects, new Pace(state.closing.signal)),
    changes: async (from, to) => describeChanges(...(await compare(from, to)), state.counts),
    patches: async (from, to, limits) => describePatches(...(await compare(from, to)), limits),

    async find(name) {
      const commit = findCommit(state.recorder.objects, name);
      return commit && publicPart(commit);
    },

    async *streamDiff(from, to) {
      const [diffing, differences] = await compare(from, to);
      if (differences.length > 0) yield* gitDiff(diffing, differences.filter(isKept), ['--patch', '--binary']);
    },

    async read(commit, path) {
      const { objects } = state.recorder;
      const entry = entryFinder(objects, readCommit(objects, commit).tree)(toRaw(path));
      if (!entry || entry.mode === MODE.folder || entry.mode === MODE.unkept) return undefined;
      const content = objects.read(entry.id);
      return content.length > MAX_READ_BYTES || isBinary(content) ? undefined : content.toString();
    },

    async existedAtStart(absolutePath) {
      if (!wasThere) {
        // The first checkpoint may still be under way.
        await queue;
        const { objects } = state.recorder;
        const start = findCommit(objects, 'start');
        wasThere = start && presenceAt(objects, start, workspace);
      }
      return wasThere?.(absolutePath) ?? true;
    },

    async restore(name) {
      const { done, ...restored } = await inTurn((recorder, pace) => restore(recorder, name, pace));
      return { ...restored, changes: await describeChanges(context(), done, state.counts) };
    },

    async close() {
      state.closing.abort();
      state = begin();
      wasThere = undefined;
      await queue;
    },
  };
}

function publicPart({ commit, tree, refs, changedAt }: Checkpoint): Checkpoint {
  return { commit, tree, refs, changedAt };
}
