import { resolve } from 'node:path';
import { isWithin } from '../util/files.js';
import { birthTime } from '../util/inspect.js';
import { presenceAt, resolveFolders } from './at-start.js';
import { describeCopies, foundNowhereElse, replacedVersions, versionsOf } from './authorship/copies.js';
import { ownChanges, withoutGoal } from './authorship/own-changes.js';
import { isUsers, Runs } from './authorship/runs.js';
import { describeChanges, type KnownCounts, kindOf } from './diff/changes.js';
import { type DiffContext, gitDiff, isKept } from './diff/git-diff.js';
import { describePatches } from './diff/patches.js';
import { realPath, rootOf, statOf } from './disk.js';
import { filesAt } from './files-at.js';
import { isSaved } from './is-saved.js';
import { Pace } from './pace.js';
import { type RawPath, toRaw, toText } from './raw-paths.js';
import { Recorder } from './recorder.js';
import { restore } from './restore/restore.js';
import { isInGit } from './spare.js';
import { Batch } from './git/batch.js';
import { type Commit, findCommit, listNames, readCommit } from './git/history.js';
import { Objects } from './git/objects.js';
import { compareTrees, type Difference, entryFinder } from './git/trees.js';
import type { Author } from './timeline.js';
import type { Checkpoint, Checkpoints } from './types.js';

interface Options {
  /** Our git directory. It is made when first needed. */
  folder: string;
  workspace: string;
  /** The state folder of all goals. Like `folder`, it is neither saved nor restored, should it lie in the workspace. */
  home?: string;
}

/** Several processes may hold the same checkpoints, so long as only one at a time takes or restores. */
export function openCheckpoints({ folder, workspace, home = folder }: Options): Checkpoints {
  const begin = (): { recorder: Recorder; counts: KnownCounts; closing: AbortController; runs?: Runs } => ({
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

  async function compare(
    from: string,
    to: string,
    only?: (path: string) => boolean,
  ): Promise<[DiffContext, Difference[]]> {
    const diffing = context();
    const { objects, pace } = diffing;
    const all = await compareTrees(objects, readCommit(objects, from).tree, readCommit(objects, to).tree, pace);
    return [diffing, only ? all.filter(({ path }) => only(toText(path))) : all];
  }

  const root = (): RawPath => rootOf(workspace);
  const commitOf = (id: string): Commit => readCommit(state.recorder.objects, id);
  const runsFrom = (start: Commit): Runs => (state.runs ??= new Runs(state.recorder.objects, start));
  const newBatch = (): Batch => new Batch(state.recorder.objects, new Pace(state.closing.signal));

  /** The paths in the workspace that an absolute one stands for: itself and, for a link, what it leads to. */
  function inWorkspace(absolutePath: string): RawPath[] {
    const [top, path] = [root(), resolveFolders(toRaw(resolve(absolutePath)))];
    const paths = [...new Set([path, realPath(path) ?? path])].filter((each) => isWithin(top, each));
    return paths.map((each) => each.slice(top.length + 1));
  }

  /** Those of the paths that are the user's, and that a scan would leave out. */
  async function usersIgnored(paths: RawPath[], { objects, timeline, start, head }: Recorder): Promise<RawPath[]> {
    const find = entryFinder(objects, head?.tree);
    const ignored: RawPath[] = [];
    for (const path of paths.filter((each) => each !== '' && !isInGit(each) && !find(each))) {
      const stats = statOf(`${root()}/${path}`);
      const isUsers = stats && timeline.authorAt(birthTime(stats)) !== 'goal';
      if (isUsers && !(await isSaved(root(), stats.isDirectory() ? `${path}/any` : path, objects, { start, head })))
        ignored.push(path);
    }
    return ignored;
  }

  return {
    folder,
    get timeline() {
      return state.recorder.timeline;
    },
    take: (name) =>
      inTurn(async (recorder, pace) => {
        if (name === 'start') return recorder.recordStart(pace);
        await recorder.scan(pace);
        return recorder.name(name, pace);
      }).then(publicPart),
    nameLastScan: (name) => inTurn((recorder, pace) => recorder.name(name, pace)).then(publicPart),
    peek: () => inTurn((recorder, pace) => recorder.scan(pace).then(() => recorder.peek(pace))).then(publicPart),
    scan: ({ hits = [], whole = true, by } = {}) =>
      inTurn(async (recorder, pace) => {
        const paths = hits.flatMap(inWorkspace);
        const watch = by ? [] : await usersIgnored(paths, recorder);
        if (whole || paths.length > 0) await recorder.scan(pace, { only: whole ? undefined : paths, watch, by });
      }),
    async save() {
      // While the first checkpoint is under way there is nothing to save, and the model's first request need not wait.
      if (state.recorder.start) await inTurn((recorder, pace) => recorder.save(pace));
    },
    scannedTree: () => state.recorder.head?.tree ?? '',
    scanWeight: () => state.recorder.scanner.weight,

    changesByOthers: (since) =>
      inTurn(async ({ start, head }, pace) => {
        const files = new Map<string, Author>();
        if (!start || !head) return { upTo: '', files };
        const runs = runsFrom(start);
        for (const run of runs.between(since ? commitOf(since) : start, head).filter(isUsers)) {
          for (const { path } of await runs.changesIn(run, 'tree', pace)) files.set(toText(path), run.by as Author);
        }
        return { upTo: head.commit, files };
      }),

    async withoutGoal(from, to) {
      const runs = runsFrom(state.recorder.start ?? commitOf(from));
      return (await withoutGoal(runs, commitOf(from), commitOf(to), newBatch())).commit;
    },

    async ignoredChanges(from, to) {
      const runs = runsFrom(state.recorder.start ?? commitOf(from));
      const changes = await ownChanges(runs, [commitOf(from), commitOf(to)], 'spare', newBatch());
      return Array.from(changes, ([path, change]) => ({
        path: toText(path),
        kind: kindOf(change),
        added: null,
        removed: null,
      }));
    },

    copies: (file) =>
      inTurn(async ({ objects, start, head }, pace) => {
        if (!start || !head) return [];
        const runs = runsFrom(start);
        if (file !== undefined) return describeCopies(await versionsOf(toRaw(file), runs, objects, head, pace));
        return describeCopies(
          await foundNowhereElse(await replacedVersions(runs, objects, start, head, pace), workspace, pace),
        );
      }),

    isSaved: (absolutePath) =>
      inTurn(async ({ objects, start, head }) => {
        const [path] = inWorkspace(absolutePath);
        return path !== undefined && isSaved(root(), path, objects, { start, head });
      }),

    names: () => listNames(state.recorder.objects, new Pace(state.closing.signal)),
    changes: async (from, to, only) => describeChanges(...(await compare(from, to, only)), state.counts),
    patches: async (from, to, limits) => describePatches(...(await compare(from, to)), limits),

    async find(name) {
      const commit = findCommit(state.recorder.objects, name);
      return commit && publicPart(commit);
    },

    async *streamDiff(from, to, only) {
      const [diffing, differences] = await compare(from, to, only);
      if (differences.length > 0) yield* gitDiff(diffing, differences.filter(isKept), ['--patch', '--binary']);
    },

    filesAt: (commit) => filesAt(state.recorder.objects, commit),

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

    async restore(request, agreed = []) {
      const result = await inTurn((recorder, pace) => restore(recorder, request, agreed, pace));
      if ('conflicts' in result) return result;
      const { done, ...restored } = result;
      return { ...restored, changes: await describeChanges(context(), done, state.counts) };
    },

    async close({ save } = { save: false }) {
      const { recorder, closing } = state;
      closing.abort();
      state = begin();
      wasThere = undefined;
      await queue;
      // If the save fails, the next scan tells authors apart by the times of the files.
      if (save) await recorder.save(new Pace()).catch(() => undefined);
    },
  };
}

function publicPart({ commit, tree, refs, changedAt, lastChanged }: Checkpoint): Checkpoint {
  return { commit, tree, refs, changedAt, lastChanged };
}
