import type { Evidence } from '../journal/entries.js';
import { asData, defuse, headAndTail } from '../util/excerpts.js';

const EXCERPT_CHARS = 600;

/** Evidence that has no label yet. */
export interface Unlabelled {
  /** One line. */
  title: string;
  body: string;
  /** Why it cannot prove an end state alone. */
  stale?: string;
  command?: number;
  isAnswer?: true;
}

/** Labels evidence. It gives the text for the evaluator, and the record that its citation is checked against. */
export function labelled(
  number: number,
  { title, body, stale, command, isAnswer }: Unlabelled,
): { text: string; evidence: Evidence } {
  const id = `E${number}`;
  const heading = `[${id}] ${defuse(title).replace(/\s+/g, ' ')}${stale ? ` (STALE: ${stale})` : ''}`;
  return {
    text: body ? `${heading}\n${asData(body)}` : heading,
    evidence: { id, title, current: !stale, excerpt: headAndTail(body, EXCERPT_CHARS), command, isAnswer },
  };
}
