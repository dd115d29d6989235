import { createHash } from 'node:crypto';
import type { Part } from './prompt.js';

/**
 * The signature of a thinking block that answers this prompt. It names the prompt and the thinking block before it, so
 * it can be checked with no memory of the conversation.
 */
export function signThinking(parts: readonly Part[], thinking: string): string {
  const before = parts.map(({ block }) => block).findLast((block) => block?.type === 'thinking');
  const binding = `${parts.at(-1)?.prefix}.${sealOf(before?.signature)}`;
  return `${binding}.${seal(binding, thinking)}`;
}

/** Thinking may be dropped from the start or the end of a conversation. Any other change behind it is a fault. */
export function* thinkingFaults(parts: readonly Part[]): Generator<string> {
  let before: string | undefined;
  for (const { block, path, prefix } of parts) {
    if (block?.type !== 'thinking') continue;
    const [signedPrefix, signedBefore, signedSeal] = String(block.signature).split('.');
    const invalid = `${path}: Invalid \`signature\` in \`thinking\` block`;
    if (signedSeal !== seal(`${signedPrefix}.${signedBefore}`, block.thinking)) yield invalid;
    if (signedPrefix !== prefix || (before && signedBefore !== before)) {
      yield `${invalid}. The block is bound to a different conversation.`;
    }
    before = signedSeal;
  }
}

function seal(binding: string, thinking: string): string {
  return createHash('sha1').update(`${binding}.${thinking}`).digest('base64url');
}

function sealOf(signature: string | undefined): string {
  return signature?.split('.')[2] ?? 'first';
}
