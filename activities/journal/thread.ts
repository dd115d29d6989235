import type { ContentBlockParam, Tool, ToolUseBlockParam } from '@anthropic-ai/sdk/resources/messages';
import type { Tally } from '../../workflows/goal.js';
import type { Entry, EntryOf, Exhibit, Fate } from './entries.js';

export interface Message {
  role: 'user' | 'assistant';
  content: ContentBlockParam[];
}

const KEPT: readonly Fate[] = ['calls', 'stop', 'continue', 'resend'];
/** Models count the same text differently, by about a third. */
const OTHER_MODELS_COUNT = 1.5;

/** One conversation with a model, exactly as it was sent. It only grows, since the API rejects edited history. */
export class Thread {
  readonly topic: string;
  readonly system: string;
  readonly tools: Tool[];
  readonly exhibits: Exhibit[];
  /** The size that it began with. */
  readonly openingBytes: number;
  readonly callIds = new Set<string>();
  messages: Message[] = [];
  /** Calls of the last reply that have no result yet. */
  openCalls: ToolUseBlockParam[] = [];
  /** The last reply, until something is said after it. */
  reply: Pick<EntryOf<'reply'>, 'fate' | 'why' | 'content'> | undefined;
  replies = 0;
  /** Replies in a row that were thrown away. */
  discarded = 0;
  /** The turn that was last opened in this conversation. */
  turn: number | undefined;
  /** Set when the provider found it too long. */
  overflowed = false;
  /** Why its answer could not be used. */
  misfire: string | undefined;
  /** How much of it the provider said that it had cached. */
  cachedTokens = 0;
  /** What has been added since the provider last reported its size. */
  uncountedBytes: number;
  private counted = { tokens: 0, model: '' };
  private lastModel = '';

  constructor(opening: EntryOf<'thread'>) {
    this.topic = opening.topic;
    this.system = opening.system;
    this.tools = opening.tools;
    this.exhibits = opening.exhibits ?? [];
    this.uncountedBytes = bytesOf([opening.system, opening.tools]);
    this.addForUser({ type: 'text', text: opening.text });
    this.openingBytes = this.uncountedBytes;
  }

  /** No reply has joined it. */
  get isFresh(): boolean {
    return this.messages.length === 1;
  }

  get estimatedTokens(): number {
    return this.counted.tokens + Math.ceil(this.uncountedBytes / 3);
  }

  /** What a model could count at worst: a token for every byte that has not been counted. */
  mostTokens(model: string): number {
    const { tokens, model: counter } = this.counted;
    return Math.ceil(tokens * (model === counter ? 1 : OTHER_MODELS_COUNT)) + this.uncountedBytes;
  }

  get hasThinking(): boolean {
    return this.messages.some((message) => message.content.some(isThinking));
  }

  take(entry: Entry): void {
    switch (entry.type) {
      case 'message':
        this.turn = entry.turn ?? this.turn;
        return this.addForUser({ type: 'text', text: entry.text });
      case 'result': {
        const { id, text, isError, exhibit } = entry;
        this.openCalls = this.openCalls.filter((call) => call.id !== id);
        if (exhibit) this.exhibits.push(exhibit);
        return this.addForUser({
          type: 'tool_result',
          tool_use_id: id,
          content: text,
          ...(isError && { is_error: true }),
        });
      }
      case 'request':
        if (entry.model !== this.lastModel) this.cachedTokens = 0;
        this.lastModel = entry.model;
        return;
      case 'reply':
        return this.addReply(entry);
      case 'mend':
        if (entry.mend === 'shorten') this.overflowed = true;
        if (entry.mend === 'ask_again') this.misfire = entry.why;
        if (entry.mend === 'drop_thinking') this.dropThinking();
        return;
      default:
    }
  }

  /** A person has stepped in, so what was refused or garbled may be tried again. */
  forgive(): void {
    this.discarded = 0;
    if (this.reply?.fate === 'refused') this.reply = undefined;
  }

  private addForUser(block: ContentBlockParam): void {
    const last = this.messages.at(-1);
    if (last?.role === 'user') last.content.push(block);
    else this.messages.push({ role: 'user', content: [block] });
    this.uncountedBytes += bytesOf(block);
    this.reply = undefined;
  }

  private addReply({ fate, why, content, charge }: EntryOf<'reply'>): void {
    const kept = KEPT.includes(fate);
    this.reply = { fate, why, content };
    this.replies++;
    this.discarded = kept ? 0 : this.discarded + 1;
    if (fate === 'overflow') this.overflowed = true;
    this.cachedTokens = charge.cacheReadTokens + charge.cacheWriteTokens;
    this.counted = { tokens: promptTokens(charge), model: this.lastModel };
    this.uncountedBytes = 0;
    if (!kept || content.every(isThinking)) return;
    this.messages.push({ role: 'assistant', content });
    this.openCalls = content.filter((block) => block.type === 'tool_use');
    for (const { id } of this.openCalls) this.callIds.add(id);
    this.counted.tokens += charge.outputTokens;
  }

  private dropThinking(): void {
    this.messages = this.messages.map(({ role, content }) => ({
      role,
      content: content.filter((block) => !isThinking(block)),
    }));
  }
}

export function promptTokens({ inputTokens, cacheReadTokens, cacheWriteTokens }: Tally): number {
  return inputTokens + cacheReadTokens + cacheWriteTokens;
}

export function textOf(content: readonly ContentBlockParam[]): string {
  return content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
}

function isThinking(block: ContentBlockParam): boolean {
  return block.type === 'thinking' || block.type === 'redacted_thinking';
}

function bytesOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}
