import type { Tool as ToolDefinition } from '@anthropic-ai/sdk/resources/messages';
import type { z } from 'zod';
import type { Outcome } from '../../workflows/state/after-report.js';
import type { EntryOf, Role } from '../journal/entries.js';
import { jsonSchemaOf } from '../model/params.js';

export type ToolResult = Pick<EntryOf<'result'>, 'content' | 'isError' | 'ran' | 'hasUpdates' | 'saw'>;

/** One use of a tool, and the model that asked for it. */
export interface Call {
  id: string;
  role: Role;
}

export interface Tool {
  name: string;
  definition: ToolDefinition;
  /** An outcome leaves the call open: the workflow waits, and the call is made again. */
  run(input: unknown, call: Call): Promise<ToolResult | Outcome>;
}

/** Tools that are known only once their server runs. The name of each begins with `prefix`. */
export interface ToolSet {
  prefix: string;
  definitions(): Promise<ToolDefinition[]>;
  run(name: string, input: unknown, call: Call): Promise<ToolResult | Outcome>;
}

export type Tools = readonly (Tool | ToolSet)[];

/** One set at a time, since the changes that a server makes as it starts are accounted for like a command's. */
export async function definitionsOf(tools: Tools): Promise<ToolDefinition[]> {
  const definitions: ToolDefinition[] = [];
  for (const tool of tools) definitions.push(...('prefix' in tool ? await tool.definitions() : [tool.definition]));
  return definitions;
}

/** One schema gives the model its definition, the input its validation, and `run` its type. */
export function defineTool<Schema extends z.ZodType>(tool: {
  name: string;
  description: string;
  input: Schema;
  run(input: z.infer<Schema>, call: Call): Promise<ToolResult | Outcome>;
}): Tool {
  const { name, description, input: schema } = tool;
  return {
    // Tools are made for each activity, and only a new conversation needs the definition.
    get definition() {
      return { name, description, input_schema: jsonSchemaOf(schema) };
    },
    name,
    async run(input, call) {
      const parsed = schema.safeParse(input);
      if (parsed.success) return tool.run(parsed.data, call);
      const problems = parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'input'}: ${message}`);
      return failure(`Nothing was done, because the input is not valid. ${problems.join('; ')}`);
    },
  };
}

export function runTool(tools: Tools, name: string, input: unknown, call: Call): Promise<ToolResult | Outcome> {
  const tool = tools.find((each) => ('prefix' in each ? name.startsWith(each.prefix) : each.name === name));
  if (tool) return 'prefix' in tool ? tool.run(name, input, call) : tool.run(input, call);
  const names = tools.map((each) => ('prefix' in each ? `${each.prefix}*` : each.name)).join(', ');
  return Promise.resolve(failure(`There is no tool named ${name}. The tools are: ${names}.`));
}

export function textResult({ text, isError }: { text: string; isError: boolean }): ToolResult {
  return { content: [{ type: 'text', text }], isError };
}

export const success = (text: string): ToolResult => textResult({ text, isError: false });
export const failure = (text: string): ToolResult => textResult({ text, isError: true });
