import type { Exhibit } from '../journal/entries.js';
import { asData, defuse, headAndTail } from './excerpts.js';

const EXCERPT_CHARS = 600;

/** A piece of evidence that has no label yet. */
export interface Piece {
  /** One line. */
  title: string;
  body: string;
  /** Why it cannot prove an end state alone. */
  stale?: string;
  command?: number;
}

/** Labels a piece of evidence: the text for the evaluator, and the record that its citation is checked against. */
export function exhibit(number: number, { title, body, stale, command }: Piece): { text: string; exhibit: Exhibit } {
  const id = `E${number}`;
  const heading = `[${id}] ${defuse(title).replace(/\s+/g, ' ')}${stale ? ` (STALE: ${stale})` : ''}`;
  return {
    text: body ? `${heading}\n${asData(body)}` : heading,
    exhibit: { id, title, current: !stale, excerpt: headAndTail(body, EXCERPT_CHARS), command },
  };
}
