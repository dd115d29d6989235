import type { ContentBlock, ContentBlockParam, Message } from '@anthropic-ai/sdk/resources/messages';
import type { EntryOf, Fate } from '../journal/entries.js';

/** A reply as the journal keeps it: only what may be sent back, and what to do about the way it stopped. */
export function readReply(message: Message): Pick<EntryOf<'reply'>, 'content' | 'fate' | 'why'> {
  const content = message.content.flatMap(forHistory);
  const details = message.stop_details;
  const why = [message.stop_reason ?? 'no stop reason', details?.category, details?.explanation];
  return { content, fate: fateOf(message, content), why: why.filter(Boolean).join(': ') };
}

function fateOf({ stop_reason }: Message, content: readonly ContentBlockParam[]): Fate {
  // A call that was cut off can look whole, so only `tool_use` ever runs one.
  const hasCalls = content.some((block) => block.type === 'tool_use');
  const hasText = content.some((block) => block.type === 'text');
  switch (stop_reason) {
    case 'tool_use':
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
