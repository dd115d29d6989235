import type { FullStatus } from '../../activities/store/local-status.js';
import { shellWord } from '../../activities/util/shell-word.js';
import { hasEnded } from '../../workflows/state/status.js';
import { duration, shortId } from '../../workflows/words.js';
import { paint } from './terminal.js';
import { visible } from './visible.js';

type Step = [command: string, purpose: string];

/** What the user can do now, as commands to paste. */
export function nextSteps(status: FullStatus): string {
  const id = shortId(status.id);
  const steps = stepsFor(status).map(([command, purpose]): Step => [`goal ${command.replace('ID', id)}`, purpose]);
  const width = Math.max(...steps.map(([command]) => command.length));
  return steps
    .map(([command, purpose]) => `${paint('bold', command.padEnd(width))}  ${paint('dim', purpose)}`)
    .join('\n');
}

/** How to take in an ended goal's branch. These lines are never wrapped, so that they can be copied. */
export function deliveryLines(status: FullStatus): string[] {
  const { id, state, branch, baseBranch, after, commit, aftermath, host } = status;
  if (branch === null || host !== null || !commit?.id || aftermath?.changes?.total === 0) return [];
  if (commit.branchState === 'merged' || commit.branchState === 'deleted')
    return [
      paint('dim', `Its branch has been ${commit.branchState}. \`goal prune ${shortId(id)}\` removes what is left.`),
    ];
  const [head, base] = [shellWord(branch), baseBranch === null ? '' : ` --base ${shellWord(baseBranch)}`];
  const work = state === 'met' || state === 'finished' ? 'it' : 'its unfinished work';
  return [
    paint('dim', `To merge ${work}${after ? `, with the work of ${shortId(after)} before it` : ''}, in your checkout:`),
    `  git merge ${visible(head)}`,
    paint('dim', 'Or to open a pull request, with the report:'),
    `  git push -u origin ${visible(head)}`,
    `  goal report ${shortId(id)} | gh pr create --fill --body-file -${visible(base)} --head ${visible(head)}`,
  ];
}

/** With the id, since the user may stand in another workspace. */
export const resumeHint = ({ id }: FullStatus): string => `\`goal resume ${shortId(id)}\``;

function stepsFor(status: FullStatus): Step[] {
  const { state, host, workerPid, aftermath } = status;
  const clear: Step = ['clear ID', 'end it'];
  if (host !== null) return hasEnded(state) ? [['list', 'see all goals']] : [clear];
  if (!hasEnded(state))
    return [...(workerPid === null ? [['up', 'start the worker'] as Step] : []), ...whileActive(status), clear];
  const review: Step[] = [
    ['diff ID', 'see the changes'],
    ...(status.branch === null ? [['restore ID --turn 0', 'undo them'] as Step] : []),
  ];
  return [
    ...toContinue(status),
    ['report ID', 'read the evidence'],
    ...(aftermath?.changes?.total === 0 ? [] : review),
  ];
}

function whileActive({ state, prepared, waiting }: FullStatus): Step[] {
  switch (state) {
    case 'needs_approval':
      return [
        ['approve ID', 'run it once'],
        ['deny ID', 'refuse; the goal goes on'],
      ];
    case 'needs_answer':
      return [['say ID "..."', 'answer'], ...(prepared ? [] : [['amend ID --help', 'change the goal'] as Step])];
    case 'paused':
    case 'blocked':
      return [['resume ID', 'go on']];
    default:
      return [
        ...(waiting?.cause === 'provider' ? [['resume ID', 'retry now, if you have raised a limit'] as Step] : []),
        ['watch ID', 'follow it'],
        ['say ID "..."', 'steer it'],
      ];
  }
}

function toContinue({ state, caps, turns, usage, elapsedMs }: FullStatus): Step[] {
  switch (state) {
    case 'met':
    case 'finished':
    case 'replaced':
      return [];
    case 'turn_cap':
      // An amendment may have raised the cap since.
      return [[turns < (caps.turns ?? Infinity) ? 'resume ID' : `resume ID --max-turns ${turns * 2 || 1}`, 'go on']];
    case 'time_cap':
      if (elapsedMs < (caps.timeMs ?? Infinity)) return [['resume ID', 'go on']];
      return [
        [
          `resume ID --max-time ${duration(Math.max(1, Math.round(elapsedMs / 30_000)) * 60_000).replace(' ', '')}`,
          'go on',
        ],
      ];
    case 'cost_cap': {
      const cost = caps.costUsd === null ? '' : ` --max-cost ${Math.ceil(Math.max(usage.costUsd, caps.costUsd) * 2)}`;
      const tokens = caps.tokens === null ? '' : ` --max-tokens ${caps.tokens * 2}`;
      return [[`resume ID${cost}${tokens}`, 'go on']];
    }
    default:
      return [['resume ID', 'go on']];
  }
}
