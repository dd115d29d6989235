import { fileURLToPath } from 'node:url';

const pathOf = (name: string) => fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url));

export const HISTORIES = pathOf('histories');
export const JOURNAL = pathOf('journal.jsonl');
/** What the model server saw of the goal that wrote the journal. */
export const WITNESS = pathOf('journal-witness.json');

export interface Witness {
  requests: number;
  outputTokens: number;
  /** The last request for work, less its cache marks. */
  system: string;
  messages: unknown[];
}
