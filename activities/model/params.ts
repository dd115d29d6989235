import type { ContentBlockParam, MessageCreateParamsBase } from '@anthropic-ai/sdk/resources/messages';
import { z } from 'zod';
import type { Fallback, Role } from '../journal/entries.js';
import type { Conversation, Message } from '../journal/conversation.js';
import type { ImageStore } from '../journal/image-store.js';
import type { Reservation } from './budget.js';

export interface Request extends Pick<MessageCreateParamsBase, 'output_config' | 'tool_choice'> {
  role: Role;
  conversation: Conversation;
  maxTokens: number;
  /** The reply is a summary of the conversation, and does not join it. */
  summary?: boolean;
  /** The messages are not in the cache and will not be sent again, so writing them to it would only cost more. */
  skipCache?: boolean;
}

/** Cache markers go on blocks, which gateways pass on or drop; the top-level form makes some of them fail. */
export function paramsFor(
  { role, conversation, output_config, tool_choice, skipCache }: Request,
  model: string,
  { maxTokens, cacheLife }: Reservation,
  fallbacks: ReadonlySet<Fallback>,
  messages: readonly Message[],
): MessageCreateParamsBase {
  const marker = !fallbacks.has('drop_cache') && {
    cache_control: { type: 'ephemeral' as const, ...(cacheLife === '1h' && { ttl: cacheLife }) },
  };
  const mark = (message: Message): Message => ({
    ...message,
    content: message.content.with(-1, { ...message.content.at(-1), ...marker } as ContentBlockParam),
  });
  // The evaluator's prompt is new each turn, so caching it pays only once it has called a tool.
  const isReread = !skipCache && (role === 'work' || conversation.replies > 0);
  const marked = isReread ? messages.findLastIndex((message) => message.role === 'user') : -1;
  return {
    model,
    max_tokens: maxTokens,
    system: [{ type: 'text', text: conversation.system, ...marker }],
    ...(conversation.tools.length > 0 && { tools: conversation.tools }),
    messages: messages.map((message, index) => (index === marked ? mark(message) : message)),
    ...(!fallbacks.has(role === 'work' ? 'drop_effort' : 'plain_json') && { output_config }),
    ...(!fallbacks.has('drop_tool_choice') && { tool_choice }),
  };
}

/** The conversation's messages, with each image read from its file. */
export async function messagesOf({ messages, images }: Conversation, store: ImageStore): Promise<Message[]> {
  if (images.size === 0) return messages;
  const filled = async (block: ContentBlockParam): Promise<ContentBlockParam> => {
    const attached = block.type === 'tool_result' && images.get(block.tool_use_id);
    if (!attached) return block;
    const loaded = await Promise.all(attached.map((image) => store.load(image)));
    return { ...block, content: [{ type: 'text', text: block.content as string }, ...loaded] };
  };
  return Promise.all(
    messages.map(async ({ role, content }) => ({ role, content: await Promise.all(content.map(filled)) })),
  );
}

type JsonSchema = { type: 'object' } & Record<string, unknown>;

/** Every evaluation asks again for the schemas of its tools. */
const converted = new WeakMap<z.ZodType, JsonSchema>();

export function jsonSchemaOf(schema: z.ZodType): JsonSchema {
  const { $schema: _, ...rest } = converted.get(schema) ?? z.toJSONSchema(schema);
  const json: JsonSchema = { ...rest, type: 'object' };
  converted.set(schema, json);
  return json;
}
