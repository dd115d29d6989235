import type { MessageCreateParamsBase } from '@anthropic-ai/sdk/resources/messages';
import { paragraphs } from '../../../workflows/words.js';
import type { Conversation, Message } from '../../journal/conversation.js';
import type { Role } from '../../journal/entries.js';
import { type Events, type Streamed, streamReply } from '../stream.js';
import { overageFault, type PlanLimit, type PlanUsage } from './events.js';
import type { Installation } from './launch.js';
import { asOurs } from './names.js';
import { Session } from './session.js';

/** A process keeps the limit that it began with, so this bounds how far one reply can pass the cost cap. */
const MAX_OUTPUT_TOKENS = 64_000;
const NAMING = 'Call your tools with the prefix mcp__goal__, which is left out where they are named here.';

export interface Asked {
  role: Role;
  conversation: Conversation;
  /** Of the conversation, with their images. */
  messages: readonly Message[];
}

interface Held {
  session: Session;
  conversation: Conversation;
  /** How many of its messages the process has, its own last reply included. */
  length: number;
  params: MessageCreateParamsBase;
}

/**
 * Gets a goal's replies from the user's own Claude Code, however that is signed in. The journal stays the only record:
 * a process is kept while its conversation goes on, and otherwise a new one is given all that was said.
 */
export class ClaudeCode {
  private readonly held = new Map<Role, Held>();
  private plan: PlanUsage | undefined;

  constructor(private readonly installation: Installation) {}

  /** The limit is reported only once, so that `goal resume` can try again. */
  overage(): PlanLimit | undefined {
    const fault = overageFault(this.plan);
    if (fault) this.plan = undefined;
    return fault;
  }

  async reply(
    wanted: MessageCreateParamsBase,
    { role, conversation, messages }: Asked,
    signal: AbortSignal,
  ): Promise<Streamed> {
    const params = { ...wanted, max_tokens: Math.min(wanted.max_tokens, MAX_OUTPUT_TOKENS) };
    const earlier = this.held.get(role);
    const goesOn = earlier !== undefined && canGoOn(earlier, conversation, params);
    if (!goesOn) await this.drop(role);
    const held = goesOn ? earlier : { session: this.open(conversation, params), conversation, length: 0, params };
    const { session } = held;
    this.held.set(role, { ...held, length: messages.length + 1 });

    const last = messages.at(-1);
    const open = (stop: AbortSignal): Promise<Events> =>
      goesOn && last ? session.goOn(last, stop) : session.begin(messages, stop);
    const streamed = await streamReply(open, held.params.max_tokens, signal);
    this.plan = session.plan ?? this.plan;
    if ('reply' in streamed) streamed.reply = asOurs(streamed.reply, conversation.tools);
    else if (session.isRequesting) streamed.usage ??= {};
    const stop = 'reply' in streamed && streamed.reply.stop_reason;
    const mayGoOn = stop === 'tool_use' || (stop === 'end_turn' && role === 'work');
    if (!session.isUsable || !mayGoOn) await this.drop(role);
    return streamed;
  }

  /** Ends its processes. Nothing is lost by that but the provider's cache. */
  async rest(): Promise<void> {
    await Promise.all([...this.held.keys()].map((role) => this.drop(role)));
  }

  private open(
    { system, tools }: Conversation,
    { model, max_tokens: maxTokens, output_config: output }: MessageCreateParamsBase,
  ): Session {
    const prompt = { system: paragraphs(system, NAMING), tools, format: output?.format?.schema };
    return new Session(this.installation, { model, maxTokens, effort: output?.effort }, prompt);
  }

  private async drop(role: Role): Promise<void> {
    const session = this.held.get(role)?.session;
    this.held.delete(role);
    await session?.close();
  }
}

function canGoOn(
  { session, params: first, ...held }: Held,
  conversation: Conversation,
  params: MessageCreateParamsBase,
): boolean {
  const isNext = held.conversation === conversation && conversation.messages.length === held.length + 1;
  const isSameModel = first.model === params.model && first.output_config?.effort === params.output_config?.effort;
  // A new process loses the cache, so near the cap one is started only each time that the room for a reply has halved.
  return session.isUsable && isNext && isSameModel && 2 * params.max_tokens >= first.max_tokens;
}
