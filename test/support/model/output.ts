import { randomUUID } from 'node:crypto';
import { BYTES_PER_TOKEN, type Body, type Part, tokensOf } from './prompt.js';
import type { Answer } from './replies.js';
import { signThinking } from './thinking.js';

/** `json` is the call's input as it is streamed, which `max_tokens` can cut anywhere. */
export type OutputBlock =
  | { type: 'thinking'; thinking: string; signature: string }
  | { type: 'text'; text: string }
  | { type: 'tool_use'; id: string; name: string; json: string };

export interface Output {
  blocks: OutputBlock[];
  stop: string;
  tokens: number;
}

const USUAL_THINKING_TOKENS = 8;

/** What the model puts out for a scripted answer: signed thinking first, and no more than `max_tokens` in all. */
export function generate(answer: Answer, body: Body, parts: readonly Part[]): Output {
  const blocks: OutputBlock[] = [];
  let tokens = 0;

  if (body.thinking?.type !== 'disabled' && (answer.content.length > 0 || answer.thinkingTokens)) {
    const shown = body.thinking && 'display' in body.thinking && body.thinking.display === 'summarized';
    const thinking = shown ? 'Choosing the next step.' : '';
    blocks.push({ type: 'thinking', thinking, signature: signThinking(parts, thinking) });
    tokens += answer.thinkingTokens ?? USUAL_THINKING_TOKENS;
  }
  for (const block of answer.content.map((each) => asOffered(each, body))) {
    const whole = block.type === 'text' ? block.text : JSON.stringify(block.input);
    const room = (body.max_tokens - tokens) * BYTES_PER_TOKEN;
    tokens += tokensOf(whole.length);
    if (room <= 0) break;
    const kept = whole.length > room ? whole.slice(0, room).toWellFormed() : whole;
    blocks.push(
      block.type === 'text'
        ? { type: 'text', text: kept }
        : { type: 'tool_use', id: newId('toolu'), name: block.name, json: kept },
    );
  }

  if (tokens > body.max_tokens) return { blocks, stop: 'max_tokens', tokens: body.max_tokens };
  const calls = blocks.some(({ type }) => type === 'tool_use');
  return { blocks, stop: answer.stop ?? (calls ? 'tool_use' : 'end_turn'), tokens };
}

/** Claude Code offers our tools under a prefix, and takes an answer in a format as a call. */
function asOffered(block: Answer['content'][number], { tools = [] }: Body): Answer['content'][number] {
  const offers = (wanted: string) => tools.some(({ name }) => name === wanted);
  if (block.type === 'tool_use')
    return !block.isBare && offers(`mcp__goal__${block.name}`) ? { ...block, name: `mcp__goal__${block.name}` } : block;
  const isAnswer = offers('StructuredOutput') && block.text.startsWith('{');
  return isAnswer ? { type: 'tool_use', name: 'StructuredOutput', input: JSON.parse(block.text) } : block;
}

export function newId(kind: string): string {
  return `${kind}_${randomUUID().replaceAll('-', '').slice(0, 24)}`;
}
