// Some local servers cut a prompt to their context without an error, and the goal's own text is the first to go. Only
// the usage shows it. Tokenizers differ and some servers leave cached tokens out of their count, so a count is held
// against a server only where neither could explain it.
import type { ContentBlockParam, Usage } from '@anthropic-ai/sdk/resources/messages';
import type { Conversation, Message } from '../journal/conversation.js';

/** No server has so small a context, so a lower count is a placeholder, or the part that a cache missed. */
const MIN_COUNT = 1500;
const BYTES_A_TOKEN = { sparse: 5, dense: 2 };
/** A cache keeps whole blocks, so it can miss this many tokens that it has seen before. */
const CACHE_BLOCK_TOKENS = 1024;

const WORD = /[\p{L}\p{M}\p{N}'’_]+/gu;

type Sent = Pick<Conversation, 'system' | 'tools' | 'messages' | 'discarded' | 'hasThinking'>;

/** Why the reply cannot be used, if the server read only a part of the prompt. `lastCount` is for the request before. */
export function droppedInput(
  usage: Partial<Usage>,
  sent: Sent,
  lastCount: number | undefined,
  model: string,
): string | undefined {
  const cached = (usage.cache_read_input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0);
  const count = (usage.input_tokens ?? 0) + cached;
  // A server that reports writes to a cache follows the API, which rejects a prompt that is too long.
  if (usage.cache_creation_input_tokens) return undefined;
  // A round number is a placeholder too.
  if (count < MIN_COUNT || count % 100 === 0) return undefined;
  if (!isShort(count, sent, lastCount)) return undefined;
  return (
    `The server dropped part of the prompt: ${model} read only ${count} tokens of it, so its reply was not used. ` +
    'Give the server a larger context (for Ollama, restart it with OLLAMA_CONTEXT_LENGTH=64000), and set the same ' +
    `context_tokens under [models."${model}"] in the config file for later goals. Then run \`goal resume\`.`
  );
}

function isShort(count: number, sent: Sent, lastCount: number | undefined): boolean {
  const { system, tools, messages } = sent;
  const lastReply = Math.max(
    0,
    messages.findLastIndex(({ role }) => role === 'assistant'),
  );
  const [earlier, added] = [[system, ...textsOf(messages.slice(0, lastReply))], textsOf(messages.slice(lastReply))];
  const maxAdded = bytesOf(added) / BYTES_A_TOKEN.dense;
  const mayBeUncachedPart = count <= maxAdded + CACHE_BLOCK_TOKENS;

  // One message that is too long by itself is cut to the very size of the context.
  const isFull = contextFor(count) - count <= 1;
  if (isFull && bytesOf([JSON.stringify(tools), ...earlier, ...added]) / BYTES_A_TOKEN.sparse > count) {
    const mayHideCache = lastCount !== undefined && lastCount !== count && lastCount < minTokens(earlier);
    if (!mayHideCache || !mayBeUncachedPart) return true;
  }
  // The same count twice may be a placeholder, and after a discarded reply the prompt is sent for the second time.
  if (count === lastCount || sent.discarded > 0) return false;
  // No cache can hold what is sent for the first time.
  if (count < minTokens(textsOf(messages.slice(-1)))) return true;

  // A server that drops old messages stays near its limit, while the part that a cache misses goes up and down.
  if (lastCount === undefined || mayBeUncachedPart || count <= lastCount / 2 || count >= lastCount * 2) return false;
  if (count < minTokens([...earlier, ...added])) return true;

  // The count stopped growing just where it would have passed a usual size of context. Many servers leave out earlier
  // thinking once the user has spoken again, which lowers the count as well.
  const mayLoseThinking = sent.hasThinking && messages.at(-1)?.content.some(({ type }) => type === 'text');
  const wouldOverflow = lastCount + maxAdded > contextFor(Math.max(count, lastCount));
  return !mayLoseThinking && wouldOverflow && count < lastCount + minTokens(added);
}

/** The default sizes of context are powers of two. */
function contextFor(count: number): number {
  return 2 ** Math.ceil(Math.log2(count));
}

/** A tokenizer spends at least a token on each word, and a server that only estimates goes by the length. */
function minTokens(texts: string[]): number {
  const words = texts.reduce((sum, text) => sum + (text.match(WORD)?.length ?? 0), 0);
  return Math.min(words, bytesOf(texts) / BYTES_A_TOKEN.sparse);
}

function bytesOf(texts: string[]): number {
  return texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0);
}

/** Thinking and images are left out, since servers count them in many ways or not at all. */
function textsOf(messages: readonly Message[]): string[] {
  const textOf = (block: ContentBlockParam): string => {
    if (block.type === 'tool_use') return JSON.stringify(block.input);
    if (block.type === 'tool_result') return block.content as string;
    return block.type === 'text' ? block.text : '';
  };
  return messages.flatMap(({ content }) => content.map(textOf));
}
