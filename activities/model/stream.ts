import { APIConnectionError, APIUserAbortError } from '@anthropic-ai/sdk';
import type {
  MessageCreateParamsBase,
  MessageCreateParamsStreaming,
  RawMessageStreamEvent,
  Usage,
} from '@anthropic-ai/sdk/resources/messages';
import { Draft, type Reply } from './draft.js';

/** `usage` is what the provider counted, with the output guessed where it gave no final count. */
export type Streamed =
  | { reply: Reply; usage: Partial<Usage> }
  /** Without `usage` the provider never began to answer. */
  | { error: unknown; usage: Partial<Usage> | undefined };

/** Pings reset the SDK's own idle timer, so a stream of nothing else would never end. Thinking can be silent for long. */
const SILENCE_MS = { beforeContent: 2 * 60_000, amidContent: 15 * 60_000 };
/** Thinking is billed and not shown, so time is all there is to guess it from. */
const TOKENS_PER_MS = 0.1;
/** A stream that has gone silent may have died at once, as when the machine sleeps. */
const MAX_TOKENS_IN_SILENCE = 32_000;

export type Events = AsyncIterable<RawMessageStreamEvent>;

/** The part of an SDK's client that every route has. */
export interface Streamer {
  messages: {
    create(params: MessageCreateParamsStreaming, options: { signal: AbortSignal }): PromiseLike<Events>;
  };
}

export function streamFrom(
  client: Streamer,
  params: MessageCreateParamsBase,
  signal: AbortSignal,
  silenceMs = SILENCE_MS,
): Promise<Streamed> {
  const open = async (stop: AbortSignal): Promise<Events> =>
    client.messages.create({ ...params, stream: true }, { signal: stop });
  return streamReply(open, params.max_tokens, signal, silenceMs);
}

/** `open` makes the request and resolves when the answer begins. It gives it up when its signal aborts. */
export async function streamReply(
  open: (signal: AbortSignal) => Promise<Events>,
  maxTokens: number,
  signal: AbortSignal,
  silenceMs = SILENCE_MS,
): Promise<Streamed> {
  const draft = new Draft();
  let contentSince: number | undefined;
  let lastEventAt = 0;
  let watchdog: NodeJS.Timeout | undefined;
  let connected = false;
  const stalled = new AbortController();
  const stop = AbortSignal.any([signal, stalled.signal]);
  const guessOutput = (): number => {
    const inSilence = Math.min((Date.now() - lastEventAt) * TOKENS_PER_MS, MAX_TOKENS_IN_SILENCE);
    const byTime = contentSince === undefined ? 0 : (lastEventAt - contentSince) * TOKENS_PER_MS + inSilence;
    return Math.min(maxTokens, Math.ceil(Math.max(draft.chars / 3, byTime)));
  };

  try {
    const stream = await open(stop);
    connected = true;
    const allowSilence = (): void => {
      clearTimeout(watchdog);
      const ms = contentSince === undefined ? silenceMs.beforeContent : silenceMs.amidContent;
      watchdog = setTimeout(() => stalled.abort(), ms);
    };
    allowSilence();
    for await (const event of stream) {
      lastEventAt = Date.now();
      if (event.type === 'content_block_start') contentSince ??= lastEventAt;
      allowSilence();
      draft.take(event);
    }
    // The SDK ends the iteration without an error, both on an abort and when the body ends early.
    if (draft.state !== 'whole') throw endedEarly(draft);
  } catch (error) {
    const usage = connected ? { ...draft.usage, output_tokens: guessOutput() } : undefined;
    if (draft.state !== 'whole') return { error: stop.aborted ? new APIUserAbortError() : error, usage };
  } finally {
    clearTimeout(watchdog);
  }
  return { reply: draft.reply, usage: { output_tokens: guessOutput(), ...draft.usage } };
}

function endedEarly({ state }: Draft): Error {
  if (state === 'empty') return new Error('the server sent no events');
  return new APIConnectionError({ message: 'the reply ended early' });
}
