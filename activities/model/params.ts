import type { ContentBlockParam, MessageCreateParamsBase } from '@anthropic-ai/sdk/resources/messages';
import { z } from 'zod';
import type { Mend } from '../journal/entries.js';
import type { Message } from '../journal/thread.js';
import type { Reservation } from './budget.js';
import type { Request } from './request.js';

/** Cache markers go on blocks, which gateways pass on or drop; the top-level form makes some of them fail. */
export function paramsFor(
  { role, thread, output_config, tool_choice }: Request,
  model: string,
  { maxTokens, cacheLife }: Reservation,
  mends: ReadonlySet<Mend>,
): MessageCreateParamsBase {
  const marker = !mends.has('drop_cache') && {
    cache_control: { type: 'ephemeral' as const, ...(cacheLife === '1h' && { ttl: cacheLife }) },
  };
  const mark = (message: Message): Message => ({
    ...message,
    content: message.content.with(-1, { ...message.content.at(-1), ...marker } as ContentBlockParam),
  });
  // The evaluator's prompt is new each round, and is read twice only if it calls a tool.
  const isReread = role === 'work' || thread.replies > 0;
  const marked = isReread ? thread.messages.findLastIndex((message) => message.role === 'user') : -1;
  return {
    model,
    max_tokens: maxTokens,
    system: [{ type: 'text', text: thread.system, ...marker }],
    ...(thread.tools.length > 0 && { tools: thread.tools }),
    messages: thread.messages.map((message, index) => (index === marked ? mark(message) : message)),
    ...(!mends.has(role === 'work' ? 'drop_effort' : 'plain_json') && { output_config }),
    ...(!mends.has('drop_tool_choice') && { tool_choice }),
  };
}

export function jsonSchemaOf(schema: z.ZodType): { type: 'object' } & Record<string, unknown> {
  const { $schema: _, ...rest } = z.toJSONSchema(schema);
  return { ...rest, type: 'object' };
}
