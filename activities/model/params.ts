import type { ContentBlockParam, MessageCreateParamsBase } from '@anthropic-ai/sdk/resources/messages';
import { z } from 'zod';
import type { Message, Thread } from '../journal/thread.js';
import type { Reservation } from './budget.js';

export type Extras = Pick<MessageCreateParamsBase, 'output_config' | 'tool_choice'>;

/** Cache markers go on blocks, which gateways pass on or drop; the top-level form makes some of them fail. */
export function paramsFor(
  thread: Thread,
  model: string,
  { maxTokens, cacheLife }: Reservation,
  { cacheMessages, ...extras }: Extras & { cacheMessages: boolean },
): MessageCreateParamsBase {
  const cache_control = { type: 'ephemeral' as const, ...(cacheLife === '1h' && { ttl: cacheLife }) };
  const mark = ({ role, content }: Message): Message => ({
    role,
    content: content.with(-1, { ...content.at(-1), cache_control } as ContentBlockParam),
  });
  const marked = cacheMessages ? thread.messages.findLastIndex(({ role }) => role === 'user') : -1;
  return {
    model,
    max_tokens: maxTokens,
    system: [{ type: 'text', text: thread.system, cache_control }],
    ...(thread.tools.length > 0 && { tools: thread.tools }),
    messages: thread.messages.map((message, index) => (index === marked ? mark(message) : message)),
    ...extras,
  };
}

export function jsonSchemaOf(schema: z.ZodType): { type: 'object' } & Record<string, unknown> {
  const { $schema: _, ...rest } = z.toJSONSchema(schema);
  return { ...rest, type: 'object' };
}
