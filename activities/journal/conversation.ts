import type { ContentBlockParam, Tool, ToolUseBlockParam } from '@anthropic-ai/sdk/resources/messages';
import type { RoleUsage } from '../../workflows/state/goal.js';
import type { Entry, EntryOf, Evidence, ImageBlock, ResultBlock, StopKind } from './entries.js';
import { imagesIn, imageTokens } from './image-store.js';

export interface Message {
  role: 'user' | 'assistant';
  content: ContentBlockParam[];
}

const KEPT: readonly StopKind[] = ['calls', 'stop', 'continue', 'resend'];
/** Models count the same text differently, by about a third. */
const OTHER_MODELS_COUNT = 1.5;
const IMAGE_DROPPED = "[No image is shown: the model's server refused a request that held it.]";

/** One conversation with a model, exactly as it was sent. It only grows, since the API rejects edited history. */
export class Conversation {
  readonly topic: string;
  readonly system: string;
  readonly tools: Tool[];
  readonly evidence: Evidence[];
  /** The size that it began with. */
  readonly openingBytes: number;
  readonly callIds = new Set<string>();
  messages: Message[] = [];
  /** The images that follow the text of a result, by the id of its call. */
  readonly images = new Map<string, ImageBlock[]>();
  /** Calls of the last reply that have no result yet. */
  openCalls: ToolUseBlockParam[] = [];
  /** The last reply, until something is said after it. */
  reply: Pick<EntryOf<'reply'>, 'stop' | 'why' | 'content'> | undefined;
  replies = 0;
  /** Replies in a row that were thrown away. */
  discarded = 0;
  /** The turn that was last opened in this conversation. */
  turn: number | undefined;
  /** Set when the provider found it too long. */
  overflowed = false;
  /** Why its answer could not be used. */
  flaw: string | undefined;
  /** How much of it the provider said that it had cached. */
  cachedTokens = 0;
  /** What has been added since the provider last reported its size. */
  uncountedBytes: number;
  uncountedImageTokens = 0;
  private readonly imageEvidence = new Set<string>();
  private counted = { tokens: 0, model: '' };
  private lastModel = '';

  constructor(opening: EntryOf<'conversation'>) {
    this.topic = opening.topic;
    this.system = opening.system;
    this.tools = opening.tools;
    this.evidence = opening.evidence ?? [];
    this.uncountedBytes = bytesOf([opening.system, opening.tools]);
    this.addForUser({ type: 'text', text: opening.text });
    this.openingBytes = this.uncountedBytes;
  }

  /** It has no reply yet. */
  get isFresh(): boolean {
    return this.messages.length === 1;
  }

  get openingTokens(): number {
    return tokensIn(this.openingBytes);
  }

  get estimatedTokens(): number {
    return this.counted.tokens + tokensIn(this.uncountedBytes) + this.uncountedImageTokens;
  }

  /** An upper limit on its size in tokens: bytes that the provider has not counted yet are taken as a token each. */
  mostTokens(model: string): number {
    const { tokens, model: counter } = this.counted;
    return (
      Math.ceil(tokens * (model === counter ? 1 : OTHER_MODELS_COUNT)) + this.uncountedBytes + this.uncountedImageTokens
    );
  }

  get allImages(): ImageBlock[] {
    return [...this.images.values()].flat();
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
        const { id, content, isError, evidence } = entry;
        this.openCalls = this.openCalls.filter((call) => call.id !== id);
        if (evidence) this.evidence.push(evidence);
        this.addImages(entry);
        return this.addForUser({
          type: 'tool_result',
          tool_use_id: id,
          // Text alone goes as a string, which every gateway takes.
          content: textOf(content),
          ...(isError && { is_error: true }),
        });
      }
      case 'request':
        if (entry.model !== this.lastModel) this.cachedTokens = 0;
        this.lastModel = entry.model;
        return;
      case 'reply':
        return this.addReply(entry);
      case 'fallback':
        if (entry.fallback === 'shorten') this.overflowed = true;
        if (entry.fallback === 'ask_again') this.flaw = entry.why;
        if (entry.fallback === 'drop_thinking') this.dropThinking();
        if (entry.fallback === 'drop_images') this.dropImages();
        return;
      default:
    }
  }

  /** After the user has acted, a request that was refused or garbled may be tried again. */
  resetFailures(): void {
    this.discarded = 0;
    if (this.reply?.stop === 'refused') this.reply = undefined;
  }

  private addForUser(block: ContentBlockParam): void {
    const last = this.messages.at(-1);
    if (last?.role === 'user') last.content.push(block);
    else this.messages.push({ role: 'user', content: [block] });
    this.uncountedBytes += bytesOf(block);
    this.reply = undefined;
  }

  private addReply({ stop, why, content, charge }: EntryOf<'reply'>): void {
    const kept = KEPT.includes(stop);
    this.reply = { stop, why, content };
    this.replies++;
    this.discarded = kept ? 0 : this.discarded + 1;
    if (stop === 'overflow') this.overflowed = true;
    this.cachedTokens = charge.cacheReadTokens + charge.cacheWriteTokens;
    this.counted = { tokens: promptTokens(charge), model: this.lastModel };
    this.uncountedBytes = this.uncountedImageTokens = 0;
    if (!kept || content.every(isThinking)) return;
    this.messages.push({ role: 'assistant', content });
    this.openCalls = content.filter((block) => block.type === 'tool_use');
    for (const { id } of this.openCalls) this.callIds.add(id);
    this.counted.tokens += charge.outputTokens;
  }

  private addImages({ id, content, evidence }: EntryOf<'result'>): void {
    const images = imagesIn(content);
    if (images.length === 0) return;
    this.images.set(id, images);
    this.uncountedImageTokens += imageTokens(images);
    if (evidence) this.imageEvidence.add(evidence.id);
  }

  private dropImages(): void {
    for (const block of this.messages.flatMap(({ content }) => content)) {
      if (block.type !== 'tool_result' || !this.images.has(block.tool_use_id)) continue;
      block.content = `${block.content as string}\n${IMAGE_DROPPED}`;
    }
    // A judge cannot prove anything by an image that it was not shown.
    for (const [at, item] of this.evidence.entries()) {
      if (this.imageEvidence.has(item.id)) this.evidence[at] = { ...item, current: false };
    }
    this.images.clear();
    this.uncountedImageTokens = 0;
    // Thinking is bound to all that came before it, which has now changed.
    this.dropThinking();
  }

  private dropThinking(): void {
    this.messages = this.messages.map(({ role, content }) => ({
      role,
      content: content.filter((block) => !isThinking(block)),
    }));
  }
}

export function promptTokens({ inputTokens, cacheReadTokens, cacheWriteTokens }: RoleUsage): number {
  return inputTokens + cacheReadTokens + cacheWriteTokens;
}

export function textOf(content: readonly (ContentBlockParam | ResultBlock)[]): string {
  return content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
}

function isThinking(block: ContentBlockParam): boolean {
  return block.type === 'thinking' || block.type === 'redacted_thinking';
}

function tokensIn(bytes: number): number {
  return Math.ceil(bytes / 3);
}

function bytesOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}
