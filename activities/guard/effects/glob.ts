import { join, sep } from 'node:path';
import ignore from 'ignore';
import { entriesIn } from '../../util/inspect.js';
import type { GuardContext } from '../types.js';

const MAX_MATCHES = 20_000;
const MAX_PATTERN_CHARS = 500;

/** The paths that an absolute pattern names, or undefined if they are too many to list. */
export function expandGlob(pattern: string, context: GuardContext): string[] | undefined {
  let paths: string[] = [sep];
  for (const segment of pattern.split(sep).filter(Boolean)) {
    if (!/[*?[(]/.test(segment)) {
      paths = paths.map((path) => join(path, segment));
      continue;
    }
    const matches = wildcard(segment);
    const next: string[] = [];
    for (const path of paths) {
      for (const { name } of entriesIn(context.hostPath(path))) {
        const visible = segment.startsWith('.') || !name.startsWith('.');
        if (name === segment || (visible && matches(name) !== false)) next.push(join(path, name));
      }
      if (next.length > MAX_MATCHES) return undefined;
    }
    paths = next;
  }
  return paths;
}

/**
 * Matches as fnmatch does. The answer is undefined for an extended pattern. Unlike the glob libraries, `ignore` does not
 * backtrack, so no pattern of a model's can hold up the worker.
 */
export function wildcard(pattern: string, { nocase = false } = {}): (text: string) => boolean | undefined {
  if (!pattern || pattern.length > MAX_PATTERN_CHARS || /[?*+@!]\(/.test(pattern)) return () => undefined;
  // To `ignore`, slashes and some first and last characters have a meaning that they do not have here.
  const flat = (text: string): string => `x${text.replaceAll('/', '\u0001')}x`;
  const rule = ignore({ ignorecase: nocase }).add([flat(pattern)]);
  return (text) => rule.ignores(flat(text));
}
