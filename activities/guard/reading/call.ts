import { isAbsolute, resolve } from 'node:path';

/** A word after expansion, as far as that can be foreseen. */
export interface Word {
  /** What cannot be foreseen stays as it was typed, such as `$BRANCH`. */
  text: string;
  known: boolean;
  glob: boolean;
  /** The word before expansion, less its quotes. */
  typed?: string;
  /** The commands whose output goes into it. */
  from: readonly Call[];
  /** It stands for each line that `from` prints, as with `xargs`. */
  each?: boolean;
}

/** Scopes inherit by prototype, so that a subshell costs no copy. */
export type Variables = Record<string, Word[] | undefined>;

/** One program that the line would run. */
export interface Call {
  /** The program as typed. */
  name: Word;
  /** Its bare name, without a folder or version. */
  program: string;
  words: Word[];
  /** The text of `words`. */
  args: string[];
  /** Undefined after a `cd` that cannot be foreseen. */
  cwd: string | undefined;
  variables: Variables;
  /** What feeds it. A here-document appears as an `echo`, and `< file` as a `cat`. */
  stdin: readonly Call[];
  /** The files that its output is redirected to. */
  outputs: Word[];
  /** The wrapper or script runner that starts it. */
  parent?: Call;
  script?: ScriptFile;
  /** The other host or container where it runs. */
  place?: Remote;
  /** It only passes its arguments on to another call, which is the one to judge. */
  wraps?: boolean;
  /** It names a shell function, whose commands are calls of their own. */
  isFunction?: boolean;
}

export interface ScriptFile {
  label: string;
  /** It has not changed since the goal began. */
  users: boolean;
}

export interface Remote {
  name: string;
  kind: 'host' | 'container';
  /** A new container with nothing mounted: no file in it is the user's. */
  isFresh?: boolean;
}

export function literal(text: string): Word {
  return { text, known: true, glob: false, from: [] };
}

export function unknown(text: string, from: readonly Call[] = []): Word {
  return { text, known: false, glob: false, from };
}

/** Undefined for a relative path in a folder that is not known. */
export function absolute(cwd: string | undefined, path: string): string | undefined {
  return isAbsolute(path) ? resolve(path) : cwd && resolve(cwd, path);
}

export function variable(call: Call, name: string): string | undefined {
  return call.variables[name]?.[0]?.text;
}

/** The call, then each wrapper and script runner around it. */
export function lineage(call: Call): Call[] {
  return call.parent ? [call, ...lineage(call.parent)] : [call];
}

const MAX_UPSTREAM = 200;

/** These calls, and all whose output reaches them by a pipe or a substitution. */
export function upstream(calls: readonly Call[]): Call[] {
  const found = new Set(calls);
  for (const call of found) {
    if (found.size > MAX_UPSTREAM) break;
    for (const source of [...call.stdin, ...call.words.flatMap((word) => word.from)]) found.add(source);
  }
  return [...found];
}
