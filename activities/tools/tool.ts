import type { Tool as ToolDefinition } from '@anthropic-ai/sdk/resources/messages';
import type { z } from 'zod';
import type { Outcome } from '../../workflows/contract.js';
import type { EntryOf } from '../journal/entries.js';
import { jsonSchemaOf } from '../model/params.js';
import type { Session } from '../session/session.js';

export type ToolResult = Pick<EntryOf<'result'>, 'text' | 'isError' | 'ran' | 'briefs' | 'saw'>;

export interface Call {
  session: Session;
  id: string;
}

export interface Tool {
  definition: ToolDefinition;
  /** An outcome leaves the call open: the workflow waits, and the call is made again. */
  run(input: unknown, call: Call): Promise<ToolResult | Outcome>;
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
    definition: { name, description, input_schema: jsonSchemaOf(schema) },
    async run(input, call) {
      const parsed = schema.safeParse(input);
      if (parsed.success) return tool.run(parsed.data, call);
      const problems = parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'input'}: ${message}`);
      return failure(`Nothing was done, because the input is not valid. ${problems.join('; ')}`);
    },
  };
}

export function runTool(
  tools: readonly Tool[],
  name: string,
  input: unknown,
  call: Call,
): Promise<ToolResult | Outcome> {
  const tool = tools.find(({ definition }) => definition.name === name);
  if (tool) return tool.run(input, call);
  const names = tools.map(({ definition }) => definition.name).join(', ');
  return Promise.resolve(failure(`There is no tool named ${name}. The tools are: ${names}.`));
}

export const success = (text: string): ToolResult => ({ text, isError: false });
export const failure = (text: string): ToolResult => ({ text, isError: true });
