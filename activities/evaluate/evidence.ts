import { checkResultText, hasPassed } from '../../workflows/judge.js';
import { count, oneLine } from '../../workflows/words.js';
import type { FileChange } from '../checkpoint/types.js';
import type { PastCommand } from '../journal/command-log.js';
import { redactPatch } from '../secrets/patch.js';
import type { Session } from '../session/session.js';
import type { TestChange } from '../tampering/test-changes.js';
import { headAndTail, newestThatFit, quoted } from './excerpts.js';
import type { Piece } from './exhibits.js';

export interface Changes {
  from: string;
  to: string;
  files: FileChange[];
  tests: TestChange[];
}

/** Characters for each kind of evidence. The evaluator looks up the rest. */
const ROOM = {
  checks: 8000,
  fileList: 4000,
  newDiff: 16_000,
  oldDiff: 3000,
  commands: 12_000,
  earlier: 4000,
  unshown: 3000,
};
const PER_ITEM = { passedCheck: 1200, patch: 6000, command: 2400, earlierCommand: 700 };

const NO_CHANGES: Piece = {
  title: 'changed files: none',
  body: '',
  stale: 'it can show only that a constraint was kept',
};

/** What the evaluator is shown of a round. Its size does not depend on how long the goal has run. */
export async function gatherEvidence(session: Session, changes: Changes, room: number): Promise<Piece[]> {
  const [checks, commands] = [checkPieces(session, room), commandPieces(session, room)];
  if (changes.files.length === 0) {
    // Beside real results, and with no constraint to bear out, it would only invite a citation that code overrules.
    const hasConstraint = session.memory.criteria?.criteria.some(({ kind }) => kind === 'constraint');
    const isCitable = hasConstraint || checks.length + commands.length === 0;
    return [...checks, ...(isCitable ? [NO_CHANGES] : []), ...commands];
  }
  return [
    ...checks,
    fileListPiece(changes.files, room),
    ...testPieces(changes.tests, room),
    ...(await diffPieces(session, changes, room)),
    ...commands,
  ];
}

function checkPieces({ memory }: Session, room: number): Piece[] {
  const { checks, baseline } = memory.round;
  return checks.map(({ result, output }, index) => {
    const before = baseline.find((check) => check.result.command === result.command)?.result;
    const share = Math.min((ROOM.checks * room) / checks.length, hasPassed(result) ? PER_ITEM.passedCheck : Infinity);
    const history = before ? `; at the start it ${checkResultText(before)}` : '';
    return {
      title: `check ${index + 1}, \`${oneLine(result.command, 200)}\`: ${checkResultText(result)}${history}`,
      body: headAndTail(output.trim(), share, 'see the output tool'),
    };
  });
}

function fileListPiece(files: readonly FileChange[], room: number): Piece {
  const line = ({ kind, path, added, removed }: FileChange): string =>
    `${kind} ${oneLine(path, 200)}${added === null ? '' : ` +${added} -${removed}`}`;
  const deletedLast = files.toSorted((a, b) => Number(a.kind === 'deleted') - Number(b.kind === 'deleted'));
  return {
    title: `changed files since the start: ${files.length}`,
    body: listWithin(deletedLast.map(line), ROOM.fileList * room, '; see the diff tool'),
  };
}

function testPieces(tests: readonly TestChange[], room: number): Piece[] {
  if (tests.length === 0) return [];
  const lines = tests.toReversed().map(({ kind, path, detail }) => oneLine(`${kind} ${path}: ${detail}`, 300));
  return [
    { title: 'test changes: tests, or what runs them, were changed', body: listWithin(lines, ROOM.fileList * room) },
  ];
}

/** Changes to tests come first, then this turn's files. Files that earlier rounds showed get little room. */
async function diffPieces({ snapshots, memory, redact }: Session, changes: Changes, room: number): Promise<Piece[]> {
  const { from, to, files, tests } = changes;
  const before = memory.round.last?.checkpoint?.commit;
  const recent = before === undefined ? files : await snapshots.store.changes(before, to);
  const changed = new Set(files.map(({ path }) => path));
  const suspect = tests.filter(({ kind }) => kind !== 'added');
  const first = new Set([...suspect, ...recent].map(({ path }) => path).filter((path) => changed.has(path)));
  const rest = [...changed].filter((path) => !first.has(path));
  const patchesOf = async (paths: string[], chars: number): Promise<Piece[]> => {
    if (paths.length === 0) return [];
    const totalChars = Math.floor(chars * room);
    const perFileChars = Math.floor(Math.min(PER_ITEM.patch, Math.max(1000, totalChars / paths.length)));
    const patches = await snapshots.store.patches(from, to, { paths: paths.slice(0, 40), perFileChars, totalChars });
    const shown = patches.filter(({ text }) => text !== '');
    return shown.map(({ path, text, cut }) => ({
      title: `diff of ${quoted(path, 200)}${cut ? ' (cut; see the diff tool)' : ''}`,
      body: redactPatch({ path, text, cut }, redact)
        .replace(/^[^]*?(?=^@@)/m, '')
        .trimEnd(),
    }));
  };
  const pieces = [...(await patchesOf([...first], ROOM.newDiff)), ...(await patchesOf(rest, ROOM.oldDiff))];
  const unshown = files.length - pieces.length;
  const note = { title: `diffs of ${count(unshown, 'more file')}`, body: '', stale: 'not shown; see the diff tool' };
  return unshown > 0 ? [...pieces, note] : pieces;
}

/** This turn's commands, after the proofs of earlier rounds and the last results before it, to compare with. */
function commandPieces({ memory }: Session, room: number): Piece[] {
  const { commands, turn } = memory;
  const piece = (past: PastCommand, chars: number): Piece => ({
    title: `command ${past.number}, turn ${past.turn}${past.outside ? ', outside the sandbox' : ''}`,
    body: `$ ${headAndTail(past.command, 600)}\n${headAndTail(past.output, chars, 'see the output tool')}`,
    stale: commands.staleness(past),
    command: past.number,
  });
  const size = ({ body }: Piece): number => body.length + 100;
  const ofTurn = commands.recent.filter((past) => past.turn === turn.number);
  const before = commands.recent.filter((past) => past.turn !== turn.number).slice(-2);
  const earlier = [...new Set([...before, ...commands.proofs])].filter((past) => !ofTurn.includes(past));
  const shown = newestThatFit(
    ofTurn.map((past) => piece(past, PER_ITEM.command * room)),
    ROOM.commands * room,
    size,
  );
  const unshown = ofTurn.slice(0, ofTurn.length - shown.length);
  const list = unshown.map((past) => `${past.number}. exit ${past.exitCode}: ${oneLine(past.command, 120)}`);
  const listPiece = {
    title: `command list: ${count(list.length, 'earlier command')} of this turn`,
    body: listWithin(list, ROOM.unshown * room),
    stale: 'output not shown; see the output tool',
  };
  return [
    ...newestThatFit(
      earlier.map((past) => piece(past, PER_ITEM.earlierCommand)),
      ROOM.earlier * room,
      size,
    ).sort((a, b) => (a.command ?? 0) - (b.command ?? 0)),
    ...(list.length > 0 ? [listPiece] : []),
    ...shown,
  ];
}

/** The last lines matter most. */
function listWithin(lines: readonly string[], chars: number, restAt = ''): string {
  const kept = newestThatFit(lines, chars, (line) => line.length + 1);
  const cut = lines.length - kept.length;
  return (cut > 0 ? [`[… ${cut} more not listed${restAt}]`, ...kept] : kept).join('\n');
}
