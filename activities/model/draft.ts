import type { ContentBlock, Message, RawMessageStreamEvent, Usage } from '@anthropic-ai/sdk/resources/messages';
import { attempt } from '../util/inspect.js';

export type Reply = Pick<Message, 'content' | 'stop_reason' | 'stop_details'>;

/**
 * A reply as far as it has been streamed. The SDK's own accumulator throws where a gateway reports no usage, and where
 * a call's input is not JSON, and the reply's stop reason and cost are then lost.
 */
export class Draft {
  usage: Partial<Usage> = {};
  /** The length of all content so far. */
  chars = 0;
  state: 'empty' | 'begun' | 'whole' = 'empty';
  private readonly blocks = new Map<number, { start: ContentBlock; streamed: string; signature: string }>();
  private ending: Omit<Reply, 'content'> = { stop_reason: null, stop_details: null };

  take(event: RawMessageStreamEvent): void {
    this.state = event.type === 'message_stop' ? 'whole' : 'begun';
    if (event.type === 'message_start') this.count(event.message.usage);
    if (event.type === 'message_delta') {
      this.count(event.usage);
      this.ending = { stop_reason: event.delta.stop_reason, stop_details: event.delta.stop_details };
    }
    if (event.type === 'content_block_start') {
      this.blocks.set(event.index, { start: event.content_block, streamed: '', signature: '' });
    }
    const block = event.type === 'content_block_delta' && this.blocks.get(event.index);
    if (!block) return;
    const { delta } = event;
    const before = block.streamed.length;
    if (delta.type === 'text_delta') block.streamed += delta.text;
    if (delta.type === 'thinking_delta') block.streamed += delta.thinking;
    if (delta.type === 'input_json_delta') block.streamed += delta.partial_json;
    if (delta.type === 'signature_delta') block.signature = delta.signature;
    this.chars += block.streamed.length - before;
  }

  /** A call whose input is not JSON has the input `undefined`. */
  get reply(): Reply {
    const content = [...this.blocks.values()].map(({ start, streamed, signature }): ContentBlock => {
      if (start.type === 'text') return { ...start, text: (start.text || '') + streamed };
      if (start.type === 'tool_use')
        return { ...start, input: streamed ? attempt((): unknown => JSON.parse(streamed)) : start.input };
      if (start.type !== 'thinking') return start;
      return { ...start, thinking: (start.thinking || '') + streamed, signature: signature || start.signature };
    });
    return { ...this.ending, content };
  }

  /** Counts are running totals. A count that is missing or zero keeps its earlier value. */
  private count(usage: object | undefined): void {
    this.usage = { ...this.usage, ...Object.fromEntries(Object.entries(usage ?? {}).filter(([, value]) => value)) };
  }
}
