import { z } from 'zod';
import { putQuestion } from '../session/question.js';
import { newsForModel } from '../work-turn/briefing.js';
import { defineTool, success } from './tool.js';

export const askUser = defineTool({
  name: 'ask_user',
  description:
    'Ask the user, who may be away for hours. All work stops until they answer. Use it only for what they alone ' +
    'can give, such as a credential or a choice that cannot be undone. Make the question complete in itself.',
  input: z.object({ question: z.string().trim().min(1).max(4000) }),
  async run({ question }, { session, id }) {
    const { memory } = session;
    if (memory.unheard.length > 0) {
      const note = memory.answered.has(id)
        ? ''
        : '\nThis was no answer to your question: ask again if you still need one.';
      return { ...success(newsForModel(session) + note), briefs: true };
    }
    return putQuestion(session, id, question);
  },
});
