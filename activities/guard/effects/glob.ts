import { join, sep } from 'node:path';
import picomatch from 'picomatch';
import { entriesIn } from '../../util/inspect.js';
import type { GuardContext } from '../types.js';

const MAX_MATCHES = 20_000;
const MAX_WILDCARDS = 4;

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

/** Matches as fnmatch does. The answer is undefined for a pattern so intricate that matching could take minutes. */
export function wildcard(pattern: string, { nocase = false } = {}): (text: string) => boolean | undefined {
  if (!pattern || pattern.length > 500 || pattern.split('*').length > MAX_WILDCARDS + 1 || /[+*]\(/.test(pattern))
    return () => undefined;
  // picomatch gives slashes and a leading `./` a meaning that they do not have here.
  const flat = (text: string): string => text.replaceAll('/', '\u0001');
  const matches = picomatch(flat(pattern), { dot: true, nocase, nonegate: true, nobrace: true, posix: true });
  return (text) => matches(flat(text));
}
