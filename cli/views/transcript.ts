import type { ContentBlockParam } from '@anthropic-ai/sdk/resources/messages';
import type { Action } from '../../activities/store/actions.js';
import { textOf } from '../../activities/journal/conversation.js';
import type { Entry } from '../../activities/journal/entries.js';
import { checkResultText } from '../../workflows/state/decision.js';
import { inWords, oneLine } from '../../workflows/words.js';
import { beyond } from './parts.js';
import { hanging, paint, type Style } from './terminal.js';
import { visible } from './visible.js';

const INDENT = ' '.repeat(9);

/** Gives each entry in turn as a person reads it; empty for those that are only bookkeeping. */
export function transcriber(): (entry: Entry) => string {
  let turn: number | undefined;
  return (entry) => {
    // A summarised conversation repeats the opening of its turn.
    if (entry.type === 'message' && entry.turn === turn) return '';
    if (entry.type === 'message') turn = entry.turn ?? turn;
    return transcriptText(entry);
  };
}

export const isInTranscript = (entry: Entry): boolean => linesOf(entry).length > 0;

function transcriptText(entry: Entry): string {
  const time = paint('dim', new Date(entry.at).toTimeString().slice(0, 8));
  const line = ([style, text]: Line): string => {
    const body = hanging('', INDENT.length, visible(text.trimEnd()));
    return style === 'dim' ? `${INDENT}${paint(style, body)}\n` : `${time} ${style ? paint(style, body) : body}\n`;
  };
  return linesOf(entry)
    .filter(([, text]) => text.trim() !== '')
    .map(line)
    .join('');
}

type Line = [style: Style | null, text: string];

function linesOf(entry: Entry): Line[] {
  switch (entry.type) {
    case 'action':
      return [['yellow', actionText(entry.action)]];
    case 'criteria':
      return entry.criteria.criteria.map(({ id, text }) => [null, `criterion ${id}: ${text}`]);
    case 'question':
      return [['yellow', `question: ${entry.question}`]];
    case 'conversation':
      return entry.role === 'work' && entry.topic
        ? [
            [null, 'the conversation was summarised:'],
            ['dim', entry.topic],
          ]
        : [];
    case 'message':
      return entry.turn === undefined ? [] : [['bold', `── turn ${entry.turn} ──`]];
    case 'reply':
      if (['cut', 'refused', 'overflow', 'garbled'].includes(entry.stop))
        return [['red', `reply discarded (${entry.why})`]];
      return entry.role === 'work' && entry.stop !== 'summary' ? entry.content.flatMap(blockLines) : [];
    case 'failure':
      return [['red', `${entry.role} request failed: ${entry.why}`]];
    case 'fallback':
      return [['red', `${entry.role} request will be made again: ${entry.why}`]];
    case 'approval':
      return [
        ['yellow', `needs approval: ${entry.approval.operation} (${entry.approval.scope}): ${entry.approval.command}`],
      ];
    case 'call':
      return [
        [
          'yellow',
          [entry.allowed && `approved ahead: ${entry.allowed}`, entry.outside && 'outside the sandbox']
            .filter(Boolean)
            .join('; '),
        ],
      ];
    case 'result':
      if (entry.role === 'work') return [['dim', textOf(entry.content)]];
      if (entry.ran)
        return [
          ['cyan', 'the audit ran:'],
          ['dim', textOf(entry.content)],
        ];
      return [[null, entry.evidence?.title ?? `${entry.role}: ${oneLine(textOf(entry.content), 300)}`]];
    case 'setup':
      return [
        ['cyan', `set-up: ${entry.command}: exit ${entry.exitCode}`],
        ['dim', entry.output],
      ];
    case 'check':
      return [
        [
          'cyan',
          `${entry.baseline ? 'baseline check' : 'check'}: ${entry.result.command}: ${checkResultText(entry.result)}`,
        ],
        ['dim', entry.output],
      ];
    case 'evaluation': {
      const { outcome, reason, missing } = entry.ruling;
      const more = beyond(reason, missing);
      return [
        [
          outcome === 'met' ? 'green' : 'red',
          `${entry.evaluation.audited ? 'audit of' : 'verdict on'} turn ${entry.evaluation.turn}: ${inWords(outcome)}. ${reason}`,
        ],
        ['dim', more ? `missing: ${more}` : ''],
      ];
    }
    case 'users_changes':
      return [
        ['yellow', `the user changed ${entry.paths.join(', ')}${entry.total > entry.paths.length ? ' and more' : ''}`],
      ];
    case 'mcp_start':
      return entry.fault === undefined
        ? [[null, `started the MCP server ${entry.server}${entry.role === 'audit' ? ' for the audit' : ''}`]]
        : [['red', `the MCP server ${entry.server} could not be started: ${entry.fault}`]];
    case 'branch_switched':
      return [['yellow', `the user switched to ${entry.to ?? 'a detached HEAD'}`]];
    case 'ended':
      return [['bold', `ended: ${inWords(entry.ending.state)}. ${entry.ending.reason}`]];
    default:
      return [];
  }
}

function blockLines(block: ContentBlockParam): Line[] {
  if (block.type === 'text') return [[null, block.text]];
  // A question has an entry of its own.
  if (block.type !== 'tool_use' || block.name === 'ask_user') return [];
  const { command, path } = (block.input ?? {}) as Record<string, unknown>;
  if (block.name === 'bash' && typeof command === 'string') return [['cyan', `$ ${command}`]];
  return [['cyan', `${block.name} ${typeof path === 'string' ? path : oneLine(JSON.stringify(block.input), 500)}`]];
}

export function actionText(action: Action): string {
  switch (action.kind) {
    case 'start':
      return `started: ${action.settings.condition || action.settings.checks.join(', ')}`;
    case 'say':
      return `the user said: ${action.text}`;
    case 'approve':
      return `the user approved${action.always ? ', for the whole goal' : ''}: ${action.approval.command}`;
    case 'deny':
      return `the user denied${action.reason && ` (${action.reason})`}: ${action.approval.command}`;
    case 'amend':
    case 'resume': {
      const { models: _models, rules: _rules, paysOverage: _pays, worktree, ...changes } = action.changes;
      const remade = worktree ? ', in a worktree that was made again' : '';
      const detail = Object.keys(changes).length > 0 ? `: ${JSON.stringify(changes)}` : '';
      return `the user ${action.kind === 'amend' ? 'amended' : 'resumed'} it${remade}${detail}`;
    }
    case 'restore':
      return `the user restored the files to ${action.checkpoint}`;
    case 'pause':
      return 'the user paused it';
    case 'clear':
      return 'the user cleared it';
    case 'replace':
      return 'the user started another goal here';
  }
}
