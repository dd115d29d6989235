// The thread of a search. A model's regular expression can take for ever, and only the end of its thread stops it.
import { answerInThread } from '../../util/thread.js';

export interface MatchInput {
  regex: RegExp;
  files: { name: string; text: string }[];
  /** Matching stops once the lines found have this many characters. */
  room: number;
}

const LINE_CHARS = 240;

answerInThread(({ regex, files, room }: MatchInput): string[] => {
  const found: string[] = [];
  for (const { name, text } of files) {
    for (const [index, line] of text.split(/\r?\n/).entries()) {
      const at = line.search(regex);
      if (at < 0) continue;
      const start = line.length > LINE_CHARS ? Math.max(0, at - LINE_CHARS / 3) : 0;
      const hit = `${name}:${index + 1}: ${line.slice(start, start + LINE_CHARS)}`;
      found.push(hit);
      room -= hit.length + 1;
      if (room <= 0) return found;
    }
  }
  return found;
});
