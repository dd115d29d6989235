import type Anthropic from '@anthropic-ai/sdk';
import type { Message, MessageCreateParamsBase, Usage } from '@anthropic-ai/sdk/resources/messages';

export type Streamed =
  | { message: Message }
  /** `billed` is what the provider had counted, or is guessed to have, when the stream broke. */
  | { error: unknown; connected: boolean; billed: Partial<Usage> | undefined };

/** Pings reset the SDK's own idle timer, so a stream of nothing else would never end. Thinking can be silent for long. */
const SILENCE_MS = { beforeContent: 2 * 60_000, amidContent: 15 * 60_000 };

export async function streamReply(
  client: Anthropic,
  params: MessageCreateParamsBase,
  signal: AbortSignal,
): Promise<Streamed> {
  const stream = client.messages.stream(params, { signal });
  let connected = false;
  let usage: Usage | undefined;
  let streamedChars = 0;
  let watchdog: NodeJS.Timeout | undefined;
  const allowSilence = (ms: number): void => {
    clearTimeout(watchdog);
    watchdog = setTimeout(() => stream.abort(), ms);
  };

  stream.on('connect', () => {
    connected = true;
    allowSilence(SILENCE_MS.beforeContent);
  });
  stream.on('streamEvent', (event, snapshot) => {
    usage = snapshot.usage;
    if (event.type === 'content_block_delta') streamedChars += String(Object.values(event.delta)[1]).length;
    if (event.type === 'content_block_start') allowSilence(SILENCE_MS.amidContent);
    else watchdog?.refresh();
  });
  try {
    return { message: await stream.finalMessage() };
  } catch (error) {
    const outputTokens = Math.min(params.max_tokens, Math.max(usage?.output_tokens ?? 0, Math.ceil(streamedChars / 3)));
    return { error, connected, billed: usage && { ...usage, output_tokens: outputTokens } };
  } finally {
    clearTimeout(watchdog);
  }
}
