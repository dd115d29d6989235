import { createHash } from 'node:crypto';
import type { Tool as ToolDefinition } from '@anthropic-ai/sdk/resources/messages';
import type { Tool } from '@modelcontextprotocol/client';
import { clip, count, paragraphs } from '../../../workflows/words.js';
import { toolPrefix } from '../../store/mcp-server.js';

const MAX = { nameChars: 64, descriptionChars: 2000, serverChars: 60_000 };
/** The API refuses a whole request for one property with another name. */
const PROPERTY_NAME = /^[\w.-]{1,64}$/;

/** The model's name for a tool. One that the API would refuse gets a digest, which keeps it apart from others. */
export function toolName(server: string, tool: string): string {
  const name = toolPrefix(server) + tool;
  if (/^[\w-]+$/.test(tool) && name.length <= MAX.nameChars && name !== anyToolName(server)) return name;
  const digest = createHash('sha256').update(tool).digest('hex').slice(0, 6);
  return `${name.replace(/[^\w-]/g, '_').slice(0, MAX.nameChars - digest.length - 1)}_${digest}`;
}

export const anyToolName = (server: string): string => `${toolPrefix(server)}any_tool`;

export function definitionsFor(server: string, tools: readonly Tool[], instructions = ''): ToolDefinition[] {
  const offered = new Map<string, ToolDefinition>();
  let room = MAX.serverChars;
  for (const tool of tools) {
    const definition = definitionOf(server, tool, offered.size === 0 ? instructions : '');
    const size = JSON.stringify(definition).length;
    if (size > room || !Object.keys(tool.inputSchema.properties ?? {}).every((key) => PROPERTY_NAME.test(key)))
      continue;
    offered.set(definition.name, definition);
    room -= size;
  }
  const rest = tools.length - offered.size;
  const more = rest > 0 ? [anyTool(server, `It has ${count(rest, 'more tool')} than can be offered one by one.`)] : [];
  return [...offered.values(), ...more];
}

/** A conversation keeps the tools that it began with. This one reaches those that could not be offered then. */
export function anyTool(server: string, why: string): ToolDefinition {
  return {
    name: anyToolName(server),
    description: `Use the MCP server ${server}, starting it if need be. With no input, list its tools. With \`tool\` alone, describe that tool. With \`input\` too, call it. ${why}`,
    input_schema: { type: 'object', properties: { tool: { type: 'string' }, input: { type: 'object' } } },
  };
}

function definitionOf(
  server: string,
  { name, description = '', inputSchema }: Tool,
  instructions: string,
): ToolDefinition {
  // The API takes none of these at the top of a schema. The server still checks them.
  const { $schema: _, oneOf, anyOf, allOf, ...schema } = inputSchema as ToolDefinition['input_schema'];
  const conditions = JSON.stringify({ oneOf, anyOf, allOf });
  return {
    name: toolName(server, name),
    description: paragraphs(
      clip(description, MAX.descriptionChars),
      conditions !== '{}' && `The input must also fit: ${conditions}`,
      instructions && `The server says of all its tools: ${clip(instructions, MAX.descriptionChars)}`,
    ),
    input_schema: schema,
  };
}
