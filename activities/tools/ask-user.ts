import { z } from 'zod';
import type { Journal } from '../journal/journal.js';
import { putQuestion } from './question.js';
import { defineTool, success, type Tool } from './tool.js';

/** `updates` gives what the user has said and done since the model was last told. */
export const askUserTool = (journal: Journal, updates: () => string): Tool =>
  defineTool({
    name: 'ask_user',
    description:
      'Ask the user, who may be away for hours. All work stops until they answer. Use it only for what they alone ' +
      'can give, such as a credential or a choice that cannot be undone. Make the question complete in itself.',
    input: z.object({ question: z.string().trim().min(1).max(4000) }),
    async run({ question }, { id }) {
      const { untold, answered } = journal.state;
      if (untold.length === 0) return putQuestion(journal, id, question);
      const note = answered.has(id) ? '' : '\nThis was no answer to your question: ask again if you still need one.';
      return { ...success(updates() + note), hasUpdates: true };
    },
  });
