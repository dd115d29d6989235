import { diffArrays } from 'diff';

const LIMITS = { maxEditLength: 2000, timeout: 200 };

interface Edits {
  removed: Set<number>;
  /** By the index of the line that they go before. */
  inserted: Map<number, string[]>;
}

/**
 * Applies two sets of changes to the same text. There are no conflicts: a line goes if either side removed it, and the
 * new lines of both are kept. Undefined if the texts differ too much to compare quickly.
 */
export function mergeLines(base: string, one: string, other: string): string | undefined {
  const lines = linesOf(base);
  const [first, second] = [editsBetween(lines, linesOf(one)), editsBetween(lines, linesOf(other))];
  if (!first || !second) return undefined;
  const merged = [...lines, ''].map((line, at) => {
    const inserted = first.inserted.get(at) ?? [];
    const known = new Set(inserted);
    const further = (second.inserted.get(at) ?? []).filter((each) => !known.has(each));
    return [...inserted, ...further, first.removed.has(at) || second.removed.has(at) ? '' : line].join('');
  });
  return merged.join('');
}

function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function editsBetween(before: string[], after: string[]): Edits | undefined {
  const parts = diffArrays(before, after, LIMITS);
  if (!parts) return undefined;
  const edits: Edits = { removed: new Set(), inserted: new Map() };
  let at = 0;
  for (const { added, removed, value } of parts) {
    if (added) edits.inserted.set(at, value);
    else for (const end = at + value.length; at < end; at++) if (removed) edits.removed.add(at);
  }
  return edits;
}
