import type { ToolUseBlockParam } from '@anthropic-ai/sdk/resources/messages';
import { oneLine } from '../../workflows/words.js';
import { type Conversation, textOf } from '../journal/conversation.js';
import type { Role } from '../journal/entries.js';
import { imagesIn } from '../journal/image-store.js';
import type { Journal } from '../journal/journal.js';
import { fitImages } from '../tools/images/fit-images.js';
import { failure, runTool, success, type Tools } from '../tools/tool.js';
import { asData, headAndTail } from '../util/excerpts.js';
import { labelled } from './labels.js';

const MAX_RESULT_CHARS = 10_000;

/** Answers a judging model's call, and labels the result as evidence. Without `tools`, there is no room for a result. */
export async function answerToolCall(
  journal: Journal,
  role: Role,
  tools: Tools | undefined,
  { id, name, input }: ToolUseBlockParam,
  conversation: Conversation,
): Promise<void> {
  const call = { id, role };
  const result = tools
    ? await runTool(tools, name, input, call)
    : failure('There is no room to look up more. Answer from what you have seen.');
  if ('kind' in result) throw new Error(`The ${name} tool of the ${role} cannot wait.`);
  const { ran, content, isError } = fitImages(journal.state, role, result);
  const images = imagesIn(content);
  // An image that is not shown is no evidence.
  const isUnseen = images.length < imagesIn(result.content).length;
  if ((isError || isUnseen) && !ran)
    return journal.append({ type: 'result', ...call, ...failure(asData(textOf(content))) });

  const { commands } = journal.state;
  const { of, number } = input as { of?: string; number?: number };
  const command = name === 'output' && of === 'command' ? commands.find(number) : undefined;
  const { text, evidence } = labelled(conversation.evidence.length + 1, {
    title: ran
      ? `command of the ${role}, exit ${ran.exitCode}`
      : `read by the ${role}: ${name} ${oneLine(JSON.stringify(input), 200)}`,
    body: headAndTail(textOf(content), MAX_RESULT_CHARS),
    // Looking up a stale command's output does not make it current.
    stale: command && commands.staleness(command),
    command: command?.number,
  });
  journal.append({
    type: 'result',
    ...call,
    content: [...success(text).content, ...images],
    isError: false,
    evidence,
    ran,
  });
}
