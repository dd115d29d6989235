import { isAbsolute, posix, relative } from 'node:path';
import picomatch from 'picomatch';
import { UserError } from '../../util/user-error.js';

/** One `--protect` pattern. Paths are relative to the workspace. */
export interface Glob {
  /** Whether it names this very path. What lies in a named folder is protected too. */
  matches(path: string): boolean;
  /** Whether it could name something in this folder. */
  mayMatchIn(folder: string): boolean;
  /** Whether the pattern begins with this path, written without wildcards. */
  spells(path: string): boolean;
  /** Whether one of its parts is this name, or `*` and its extension. */
  mentions(name: string): boolean;
}

/** `workspaces` are the spellings of the workspace's own path. */
export function parseGlob(given: string, workspaces: readonly string[]): Glob {
  const pattern = makeRelative(given, workspaces);
  const { base, isGlob, negated } = picomatch.scan(pattern, { unescape: true });
  if (negated)
    throw new UserError(`--protect ${given}: a pattern cannot be negated. Name the files to protect instead.`);
  // As in .gitignore, a pattern with no slash holds at any depth.
  const anywhere = !given.replace(/\/+$/, '').includes('/');
  const isMatch = picomatch(anywhere ? [pattern, `**/${pattern}`] : pattern, { dot: true, flags: 's' });
  const steps = stepsOf(pattern);
  // Names such as app/[id]/page.tsx and app/(shop) only look like patterns.
  const isNamed = (path: string): boolean => path === pattern || (anywhere && path.endsWith(`/${pattern}`));
  const leadsTo = (target: string, path: string): boolean => `${target}/`.startsWith(`${path}/`);
  return {
    matches: (path) => isNamed(path) || isMatch(path),
    mayMatchIn: (folder) => anywhere || leadsTo(pattern, folder) || fits(steps, folder),
    spells: (path) => leadsTo(isGlob ? base : pattern, path),
    mentions: (name) => pattern.split('/').some((part) => part === name || part === `*${posix.extname(name) || name}`),
  };
}

function makeRelative(given: string, workspaces: readonly string[]): string {
  const candidates = isAbsolute(given) ? workspaces.map((workspace) => relative(workspace, given) || '.') : [given];
  const inside = candidates
    .map((path) => posix.normalize(path).replace(/\/+$/, ''))
    .find((path) => !/^\.\.(\/|$)/.test(path));
  if (given === '' || inside === undefined) {
    throw new UserError(
      `--protect ${JSON.stringify(given)} names nothing in the workspace. Give a path or pattern below ${workspaces[0]}.`,
    );
  }
  return inside === '.' ? '**' : inside;
}

type Step = ((name: string) => boolean) | 'any depth';

function stepsOf(pattern: string): Step[] {
  // Splitting at a slash inside braces or brackets gives unbalanced parts. The depth of a match is then unknown.
  const isOpen = (part: string): boolean =>
    part.includes('**') || part.split(/[{([]/).length !== part.split(/[})\]]/).length;
  return pattern.split('/').map((part) => (isOpen(part) ? 'any depth' : picomatch(part, { dot: true, flags: 's' })));
}

function fits(steps: Step[], folder: string): boolean {
  const names = folder.split('/');
  for (const [depth, name] of names.entries()) {
    const step = steps[depth];
    if (step === 'any depth') return true;
    if (!step?.(name)) return false;
  }
  return names.length < steps.length;
}
