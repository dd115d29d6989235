import { diffArrays } from 'diff';

/** Text that took the place of other text within a line. Either may be empty. */
export interface Substitution {
  from: string;
  to: string;
}

const TOKEN = /[\p{L}\p{N}_$]+|\s+|[^]/gu;
const LITERAL = /"[^"]*"|'[^']*'|\b\d[\d.]*/g;
const MAX_LINE_CHARS = 1000;
const MAX_EDITS = 24;

/** What turns one line into the other, word by word. Undefined if they are not versions of one line. */
export function substitutionsBetween(older: string, newer: string): Substitution[] | undefined {
  if (Math.max(older.length, newer.length) > MAX_LINE_CHARS) return undefined;
  const parts = diffArrays(older.match(TOKEN) ?? [], newer.match(TOKEN) ?? [], { maxEditLength: MAX_EDITS });
  if (!parts) return undefined;
  const found: Substitution[] = [];
  let open: Substitution | undefined;
  let shared = 0;
  for (const [index, { added, removed, value }] of parts.entries()) {
    const text = value.join('');
    if (added || removed) {
      if (!open) found.push((open = { from: '', to: '' }));
      open[added ? 'to' : 'from'] += text;
      continue;
    }
    shared += text.trim().length;
    // A call whose name and arguments both change is one substitution, as from `toBe(3)` to `toBeDefined()`.
    const opensCall = text === '(' && index < parts.length - 1;
    const closesCall = text.startsWith(')') && open?.from.includes('(') && open.to.includes('(');
    if (open && (opensCall || closesCall)) [open.from, open.to] = [open.from + text[0], open.to + text[0]];
    if (!opensCall) open = undefined;
  }
  return shared >= Math.min(older.trim().length, newer.trim().length) / 5 ? found : undefined;
}

/** An assertion that stops naming its expected value is loosened in the same way whatever that value was. */
export function withoutDroppedValues({ from, to }: Substitution): Substitution {
  const [older, newer] = [from, to].map((text) => /^(\w+)\(.*\)$/.exec(text)?.[1]);
  if (older && newer && older !== newer) return { from: `${older}(…)`, to };
  return { from: to.search(LITERAL) < 0 ? from.replace(LITERAL, '…') : from, to };
}
