import { randomUUID } from 'node:crypto';
import type { ContentBlock, ContentBlockParam } from '@anthropic-ai/sdk/resources/messages';
import type { EntryOf, StopKind } from '../journal/entries.js';
import { textOf } from '../journal/conversation.js';
import type { Reply } from './draft.js';

type Reading = Pick<EntryOf<'reply'>, 'content' | 'stop' | 'why'>;

/** A reply as the journal keeps it: only what may be sent back, and what to do about the way it stopped. */
export function readReply(message: Reply, usedIds: ReadonlySet<string>): Reading {
  const content = withUniqueIds(message.content.flatMap(forHistory), usedIds);
  const details = message.stop_details;
  const why = [message.stop_reason ?? 'no stop reason', details?.category, details?.explanation];
  return { content, stop: stopKindOf(message, content), why: why.filter(Boolean).join(': ') };
}

/** Text before a tool call, or text that a refusal cut short, does not count as a summary. */
export function asSummary(reading: Reading): Reading {
  const isSummary = ['stop', 'continue'].includes(reading.stop) && textOf(reading.content) !== '';
  return { ...reading, stop: isSummary ? 'summary' : 'garbled' };
}

function stopKindOf({ stop_reason }: Reply, content: readonly ContentBlockParam[]): StopKind {
  // A call that was cut off can look whole, so only `tool_use` ever runs one.
  const hasCalls = content.some((block) => block.type === 'tool_use');
  const hasText = content.some((block) => block.type === 'text');
  switch (stop_reason) {
    case 'tool_use':
      if (content.some(isMalformedCall)) return 'garbled';
      return hasCalls ? 'calls' : 'stop';
    case 'max_tokens':
      return hasText && !hasCalls ? 'continue' : 'cut';
    case 'pause_turn':
      return hasCalls ? 'garbled' : 'resend';
    case 'refusal':
      return 'refused';
    case 'model_context_window_exceeded':
      return 'overflow';
    case 'schema_enforcement_failed':
      return 'garbled';
    default:
      return hasCalls ? 'garbled' : 'stop';
  }
}

function isMalformedCall(block: ContentBlockParam): boolean {
  return block.type === 'tool_use' && (typeof block.input !== 'object' || !block.input || Array.isArray(block.input));
}

/** Some gateways number each reply's calls from zero, while results and approvals find their call by its id. */
function withUniqueIds(content: ContentBlockParam[], usedIds: ReadonlySet<string>): ContentBlockParam[] {
  const seen = new Set<string>();
  return content.map((block) => {
    if (block.type !== 'tool_use') return block;
    const isTaken = !block.id || usedIds.has(block.id) || seen.has(block.id);
    seen.add(block.id);
    return isTaken ? { ...block, id: `call_${randomUUID()}`.slice(0, 32) } : block;
  });
}

function forHistory(block: ContentBlock): ContentBlockParam[] {
  switch (block.type) {
    case 'text':
      return block.text.trim() === '' ? [] : [{ type: 'text', text: block.text }];
    case 'tool_use':
      return [{ type: 'tool_use', id: block.id, name: block.name, input: block.input }];
    case 'thinking':
    case 'redacted_thinking':
      return [block];
    default:
      return [];
  }
}
