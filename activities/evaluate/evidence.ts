import { checkResultText, hasPassed } from '../../workflows/state/decision.js';
import { count, oneLine } from '../../workflows/words.js';
import type { PastCommand } from '../journal/command-log.js';
import type { JournalState } from '../journal/state.js';
import { headAndTail, newestThatFit, shorter } from '../util/excerpts.js';
import type { Changes } from './changes.js';
import { diffEvidence } from './diffs/diff-evidence.js';
import type { Unlabelled } from './labels.js';

/** Characters for each kind of evidence. The evaluator looks up the rest. */
const ROOM = { checks: 8000, commands: 12_000, earlier: 4000, unshown: 3000 };
const PER_ITEM = { passedCheck: 1200, command: 2400, earlierCommand: 700 };

const NO_CHANGES: Unlabelled = {
  title: 'changed files: none',
  body: '',
  stale: 'it can show only that a constraint was kept',
};

/** What the evaluator is shown of a turn. Its size does not depend on how long the goal has run. */
export async function gatherEvidence(state: JournalState, changes: Changes, room: number): Promise<Unlabelled[]> {
  const [checks, commands] = [fromChecks(state, room), fromCommands(state, room)];
  if (changes.files.length === 0) {
    // "No changes" matters only for constraints. Otherwise the evaluator might cite it for an end state, and be
    // overruled.
    const hasConstraint = state.criteria?.criteria.some(({ kind }) => kind === 'constraint');
    const isCitable = hasConstraint || checks.length + commands.length === 0;
    return [...checks, ...(isCitable ? [NO_CHANGES] : []), ...commands];
  }
  const before = state.evaluation.last?.checkpoint?.commit;
  const recent = before === undefined ? changes.files : await changes.since(before);
  return [...checks, ...(await diffEvidence(changes, changes.files, recent, room)), ...commands];
}

function fromChecks(state: JournalState, room: number): Unlabelled[] {
  const { checks, baseline } = state.evaluation;
  return checks.map(({ result, output }, index) => {
    const before = baseline.find((check) => check.result.command === result.command);
    const share = Math.min((ROOM.checks * room) / checks.length, hasPassed(result) ? PER_ITEM.passedCheck : Infinity);
    const when = before?.isLate ? 'partway through the work' : 'at the start';
    const history = before ? `; ${when} it ${checkResultText(before.result)}` : '';
    return {
      title: `check ${index + 1}, \`${oneLine(result.command, 200)}\`: ${checkResultText(result)}${history}`,
      body: headAndTail(output.trim(), share, 'see the output tool'),
    };
  });
}

/** This turn's commands. Before them come those that proved a criterion earlier, and the previous turn's last ones. */
function fromCommands(state: JournalState, room: number): Unlabelled[] {
  const { commands, turn } = state;
  const evidenceOf = (past: PastCommand, chars: number): Unlabelled => ({
    title: `command ${past.number}, turn ${past.turn}${past.outside ? ', outside the sandbox' : ''}${past.images.length > 0 ? '; the output tool shows its image' : ''}`,
    body: `$ ${headAndTail(past.command, 600)}\n${headAndTail(past.output, chars, 'see the output tool')}`,
    stale: commands.staleness(past),
    command: past.number,
  });
  const size = ({ body }: Unlabelled): number => body.length + 100;
  const ofTurn = commands.recent.filter((past) => past.turn === turn.number);
  const before = commands.recent.filter((past) => past.turn !== turn.number).slice(-2);
  const earlier = [...new Set([...before, ...commands.proofs])].filter((past) => !ofTurn.includes(past));
  const shown = newestThatFit(
    ofTurn.map((past) => evidenceOf(past, PER_ITEM.command * room)),
    ROOM.commands * room,
    size,
  );
  const unshown = ofTurn.slice(0, ofTurn.length - shown.length);
  const list = unshown.map((past) => `${past.number}. exit ${past.exitCode}: ${oneLine(past.command, 120)}`);
  const listed = {
    title: `command list: ${count(list.length, 'earlier command')} of this turn`,
    body: listWithin(list, ROOM.unshown * room),
    stale: 'output not shown; see the output tool',
  };
  return [
    ...newestThatFit(
      earlier.map((past) => evidenceOf(past, PER_ITEM.earlierCommand)),
      ROOM.earlier * room,
      size,
    ).sort((a, b) => (a.command ?? 0) - (b.command ?? 0)),
    ...(list.length > 0 ? [listed] : []),
    ...shown,
  ];
}

/** The last lines matter most. */
function listWithin(lines: readonly string[], chars: number): string {
  const kept = newestThatFit(lines, chars, (line) => line.length + 1);
  const cut = [`[… ${lines.length - kept.length} more not listed]`, ...kept].join('\n');
  return shorter(lines.join('\n'), cut);
}
