import { count } from '../../../workflows/words.js';
import { Pace } from '../../checkpoint/pace.js';
import type { FileChange } from '../../checkpoint/types.js';
import { head, quoted } from '../../util/excerpts.js';
import type { Changes } from '../changes.js';
import type { Unlabelled } from '../labels.js';
import { type Block, blocksOf, changesTests, type FileDiff, readDiffs } from './file-diff.js';
import { type Coverage, fileLists, findingOf, lineCounts } from './file-lists.js';
import { findMoves } from './moves.js';
import { findRepeats } from './repeats.js';
import { changedAssertions, isSummarised, residueOf, residueText } from './residue.js';
import { type Summary, summariseMove, summariseRepeats } from './summaries.js';

/** Characters for each list of files, for new changes, and for those that an earlier evaluation showed. */
const ROOM = { list: 4000, new: 16_000, old: 3000 };
const PER_FILE = { min: 1000, max: 6000 };
/** Summaries come out of the room for new changes, and take at most this much of it. */
const SUMMARY_SHARE = 0.5;
/** A change within these is easier to read as plain diffs than as summaries. */
const SMALL = { files: 5, lines: 60 };
/** What a label, a title and the marks of data add to a short diff. */
const OVERHEAD_CHARS = 100;

/** The order of the evidence: what is most likely to hide a fault comes first. */
const ORDER = [
  'changed assertion',
  'moved assertions',
  'assertions',
  'weakened test',
  'altered moves',
  'odd lines',
  'edited test',
  'repeats',
  'moves',
  'ordinary',
  'generated',
] as const;
type Rank = (typeof ORDER)[number];
type Ranked = Unlabelled & { rank: Rank };

const TITLES: Record<Summary['topic'], string> = {
  'moved assertions': 'diff summary: assertions that were changed or lost in the middle of a move',
  assertions: 'diff summary: repeated changes that touch assertions',
  'altered moves': 'diff summary: lines that were changed, lost or added in the middle of a move',
  repeats: 'diff summary: repeated changes',
  moves: 'diff summary: moved lines',
};

/**
 * Evidence of the changes to `files`, in a size that `room` scales. Repeated changes and moved lines are told once, so
 * that the room goes to what is unusual. `recent` are the files that no evaluation has shown as they now are.
 */
export async function diffEvidence(
  changes: Changes,
  files: readonly FileChange[],
  recent: readonly FileChange[],
  room: number,
): Promise<Unlabelled[]> {
  const pace = new Pace();
  const diffs = await readDiffs(changes, files, recent, pace);
  const summaries = await summarise(diffs, pace);
  const told = fitSummaries(summaries, ROOM.new * room * SUMMARY_SHARE);
  const untold = new Set(summaries.filter((summary) => !told.whole.has(summary)).flatMap(({ files }) => files));
  const moved = new Set([...told.whole].filter(({ topic }) => topic.includes('move')).flatMap(({ files }) => files));

  const withoutDiff = new Map<FileDiff, Coverage>();
  const ranks = new Map<FileDiff, Rank>();
  for (const file of diffs) {
    if (pace.due) await pace.rest();
    const isCovered = isSummarised(file) && !file.cut && residueOf(file).length === 0;
    withoutDiff.set(file, !isCovered || untold.has(file) ? 'not shown' : moved.has(file) ? 'moves' : 'repeats');
    if (file.lines && !isCovered) ranks.set(file, rankOf(file));
  }

  const queue = Array.from(ranks, ([file, rank]) => ({ file, rank })).sort(
    (a, b) => byRank(a, b) || Number(a.file.isOld) - Number(b.file.isOld),
  );
  const isNew = ({ file }: { file: FileDiff }): boolean => !file.isOld || changesTests(file);
  const pieces = [...told.pieces];
  for (const [group, chars] of [
    [queue.filter(isNew), ROOM.new * room - told.chars],
    [queue.filter((each) => !isNew(each)), ROOM.old * room],
  ] as const) {
    let left = chars;
    for (const [index, { file, rank }] of group.entries()) {
      if (left < OVERHEAD_CHARS * 2) break;
      if (pace.due) await pace.rest();
      const fair = Math.max(PER_FILE.min, left / (group.length - index));
      const piece = pieceFor(file, rank, Math.min(fair, PER_FILE.max * Math.max(1, room), left));
      pieces.push(piece);
      withoutDiff.delete(file);
      left -= piece.body.length + OVERHEAD_CHARS + file.path.length;
    }
  }

  const unshown = [...withoutDiff.values()].filter((coverage) => coverage === 'not shown').length;
  const note = { title: `diffs of ${count(unshown, 'more file')}`, body: '', stale: 'not shown; see the diff tool' };
  return [
    ...fileLists(diffs, withoutDiff, ROOM.list * room),
    ...pieces.sort(byRank).map(({ title, body }) => ({ title, body })),
    ...(unshown > 0 ? [note] : []),
  ];
}

async function summarise(diffs: readonly FileDiff[], pace: Pace): Promise<Summary[]> {
  const sources = diffs.filter(({ isGenerated }) => !isGenerated);
  const lines = sources.reduce((sum, { added, removed }) => sum + (added ?? 0) + (removed ?? 0), 0);
  if (sources.length <= SMALL.files && lines <= SMALL.lines) return [];
  const blocks: Block[] = [];
  for (const file of sources) {
    if (pace.due) await pace.rest();
    for (const block of blocksOf(file)) blocks.push(block);
  }
  const summaries: Summary[] = [];
  for (const move of await findMoves(blocks, pace)) {
    if (pace.due) await pace.rest();
    summaries.push(summariseMove(move));
  }
  return [...summaries, ...summariseRepeats(await findRepeats(blocks, pace))];
}

/** One piece of evidence a topic. `whole` are the summaries that were shown without a cut. */
function fitSummaries(summaries: Summary[], room: number): { pieces: Ranked[]; whole: Set<Summary>; chars: number } {
  const isOld = ({ files }: Summary): number => Number(files.every((file) => file.isOld && !changesTests(file)));
  const topics = ORDER.filter((rank): rank is Summary['topic'] => summaries.some(({ topic }) => topic === rank));
  const whole = new Set<Summary>();
  let left = room;
  const pieces = topics.map((rank, index) => {
    const members = summaries.filter(({ topic }) => topic === rank).sort((a, b) => isOld(a) - isOld(b));
    // Each topic leaves some room for those after it.
    let share = index < topics.length - 1 ? left * 0.7 : left;
    const texts: string[] = [];
    for (const summary of members) {
      if (share <= 0) break;
      const text = head(summary.text, Math.max(share, PER_FILE.min), 'see the diff tool');
      if (text === summary.text) whole.add(summary);
      texts.push(text);
      share -= text.length;
      left -= text.length;
    }
    if (texts.length < members.length) texts.push(`[… ${members.length - texts.length} more; see the diff tool]`);
    return { rank, title: TITLES[rank], body: texts.join(rank === 'moves' ? '\n' : '\n\n') };
  });
  return { pieces, whole, chars: room - left };
}

function rankOf(file: FileDiff): Rank {
  if (file.isGenerated && !file.test) return 'generated';
  if (changedAssertions(file).length > 0) return 'changed assertion';
  if (findingOf(file) !== undefined) return 'weakened test';
  if (isSummarised(file)) return 'odd lines';
  return changesTests(file) ? 'edited test' : 'ordinary';
}

function byRank(a: { rank: Rank }, b: { rank: Rank }): number {
  return ORDER.indexOf(a.rank) - ORDER.indexOf(b.rank);
}

function pieceFor(file: FileDiff, rank: Rank, chars: number): Ranked {
  const { text, cut } = residueText(file, rank === 'generated' ? Math.min(chars, PER_FILE.min) : chars);
  const finding = findingOf(file);
  const notes = [
    file.kind + lineCounts(file),
    rank === 'changed assertion' && 'an assertion was changed or removed',
    finding !== undefined && quoted(finding, 300),
    isSummarised(file) && 'its other changes are in the diff summaries',
    cut && 'cut; see the diff tool',
  ];
  const title = `${file.test ? 'test changes: ' : ''}diff of ${quoted(file.path, 200)} (${notes.filter(Boolean).join('; ')})`;
  return { rank, title, body: text };
}
