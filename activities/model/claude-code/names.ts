// Claude Code knows our tools as those of an MCP server named `goal`. The tools of the user's own servers keep their names.
import type { ContentBlock, ContentBlockParam, Tool } from '@anthropic-ai/sdk/resources/messages';
import type { Reply } from '../draft.js';

const OWN_SERVER = 'goal';
const OWN_PREFIX = `mcp__${OWN_SERVER}__`;
/** Claude Code's own tool, through which a model gives an answer in a format. */
const ANSWER_TOOL = 'StructuredOutput';

export const theirName = (name: string): string => (name.startsWith('mcp__') ? name : OWN_PREFIX + name);

export function serverAndTool(name: string): { server: string; tool: string } {
  const [, server = OWN_SERVER, tool = name] = /^mcp__(.+?)__(.+)$/.exec(name) ?? [];
  return { server, tool };
}

/** Thinking is left out: it is bound to the exact prompt of the process that it was made in. */
export function asTheirs(content: readonly ContentBlockParam[]): ContentBlockParam[] {
  return content.flatMap((block): ContentBlockParam[] => {
    if (block.type === 'tool_use') return [{ ...block, name: theirName(block.name) }];
    return block.type === 'text' ? [block] : [];
  });
}

/** The reply as the Messages API would have given it for our own request. */
export function asOurs(reply: Reply, tools: readonly Tool[]): Reply {
  const answer = reply.content.find((block) => block.type === 'tool_use' && block.name === ANSWER_TOOL);
  if (answer?.type === 'tool_use' && reply.stop_reason === 'tool_use') {
    const text = JSON.stringify(answer.input ?? null);
    return { ...reply, stop_reason: 'end_turn', content: [{ type: 'text', text, citations: null }] };
  }
  const content = reply.content.flatMap((block): ContentBlock[] => {
    if (block.type !== 'tool_use') return block.type === 'text' ? [block] : [];
    return [{ ...block, name: tools.find(({ name }) => theirName(name) === block.name)?.name ?? block.name }];
  });
  return { ...reply, content };
}
