import { createHash } from 'node:crypto';
import type Anthropic from '@anthropic-ai/sdk';
import { imageTokensOf } from './images.js';

export type Body = Anthropic.MessageCreateParams;
export type Block = Anthropic.ContentBlockParam;
export type Lifetime = '5m' | '1h';

export const BYTES_PER_TOKEN = 4;

/** A tool, a system block or a message's block, with what the API derives from everything up to it. */
export interface Part {
  /** As the API's errors name it: `messages.3.content.0`. */
  path: string;
  /** Absent for a tool. */
  block?: Block;
  breakpoint?: Lifetime;
  /** The size of the prompt up to and including this part. */
  tokens: number;
  /** A digest of the same, less thinking blocks and cache markers. */
  prefix: string;
}

/** The prompt in the order in which the API reads it: tools, system, messages. */
export function readPrompt(body: Body): Part[] {
  const parts: Part[] = [];
  const digest = createHash('sha1');
  let bytes = 0;

  const add = (path: string, role: string, item: object, block?: Block): void => {
    const { cache_control, ...content } = item as { cache_control?: Anthropic.CacheControlEphemeral | null };
    const json = JSON.stringify(Object.entries(content).sort(([a], [b]) => (a < b ? -1 : 1)));
    // An image counts by its pixels, not by its bytes.
    const imageTokens = block ? imageTokensOf(block) : 0;
    const counted = imageTokens > 0 ? json.replace(/"data":"[^"]*"/g, '') : json;
    bytes += Buffer.byteLength(counted) + imageTokens * BYTES_PER_TOKEN;
    if (block?.type !== 'thinking') digest.update(role + json);
    const prefix = digest.copy().digest('base64url');
    parts.push({ path, block, breakpoint: lifetime(cache_control), tokens: tokensOf(bytes), prefix });
  };

  body.tools?.forEach((tool, index) => add(`tools.${index}`, 'tool', tool));
  blocksOf(body.system).forEach((block, index) => add(`system.${index}`, 'system', block, block));
  body.messages.forEach(({ role, content }, at) => {
    blocksOf(content).forEach((block, index) => add(`messages.${at}.content.${index}`, role, block, block));
  });

  const last = parts.at(-1);
  if (last) last.breakpoint ??= lifetime(body.cache_control);
  return parts;
}

export function blocksOf(content: string | readonly object[] | undefined): readonly Block[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : ((content ?? []) as Block[]);
}

/** The text of blocks, that of tool results included. */
export function textOf(content: string | readonly object[] | undefined): string {
  return blocksOf(content)
    .flatMap((block) => {
      if (block.type === 'tool_result') return textOf(block.content);
      return block.type === 'text' ? block.text : [];
    })
    .join('\n');
}

export function tokensOf(bytes: number): number {
  return Math.ceil(bytes / BYTES_PER_TOKEN);
}

function lifetime(marker: Anthropic.CacheControlEphemeral | null | undefined): Lifetime | undefined {
  return marker ? (marker.ttl ?? '5m') : undefined;
}
