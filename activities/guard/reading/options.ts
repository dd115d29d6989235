import type { Word } from './call.js';

export interface Options {
  operands: Word[];
  /** Names are given without dashes and parted by spaces: `has('r R recursive')`. */
  has(names: string): boolean;
  values(names: string): Word[];
  value(names: string): string | undefined;
}

/**
 * Reads arguments as getopt does. `valued` names the options that take a value. With `inOrder`, options end at the
 * first operand, as they do for a program that runs another.
 */
export function readOptions(words: readonly Word[], valued = '', { inOrder = false } = {}): Options {
  const takesValue = valued.split(' ');
  const found: { name: string; value?: Word }[] = [];
  const operands: Word[] = [];
  let ended = false;
  const queue = words.values();
  for (const word of queue) {
    const { text } = word;
    const rest = (from: number): Word => ({ ...word, text: text.slice(from) });
    if (ended || text.length < 2 || !text.startsWith('-')) {
      operands.push(word);
      ended ||= inOrder;
    } else if (text === '--') {
      ended = true;
    } else if (text.startsWith('--')) {
      const [name = ''] = text.slice(2).split('=', 1);
      if (text.includes('=')) found.push({ name, value: rest(name.length + 3) });
      else found.push({ name, value: takesValue.includes(name) ? queue.next().value : undefined });
    } else {
      for (let at = 1; at < text.length; at++) {
        const name = text.charAt(at);
        if (takesValue.includes(name)) {
          found.push({ name, value: at + 1 < text.length ? rest(at + 1) : queue.next().value });
          break;
        }
        found.push({ name });
      }
    }
  }

  const named = (names: string): typeof found => {
    const wanted = names.split(' ');
    return found.filter(({ name }) => wanted.includes(name));
  };
  const values = (names: string): Word[] => named(names).flatMap(({ value }) => value ?? []);
  return { operands, values, has: (names) => named(names).length > 0, value: (names) => values(names).at(-1)?.text };
}
