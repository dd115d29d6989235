import { posix } from 'node:path';

const INTERPRETER = /^(node|tsx|ts-node|bun|deno|(ba|z|da)?sh|python[\d.]*|ruby|perl|php|pwsh|source|\.)$/;
const LOADING_FLAG = /^(--config|--require|--import|-c)$/;
const PRELUDE = /^(\w+=.*|env|exec|time|timeout|\d+[smh]?|!|if|then|do)$/;

/**
 * Tells whether the checks run a file, directly or through package scripts. A file that a check only looks at, as in
 * `grep -q v2 client.js`, is the work itself and does not count.
 */
export function runBy(checks: readonly string[], scripts: ReadonlyMap<string, string>): (path: string) => boolean {
  const named = withScripts(checks, scripts)
    .flatMap((line) => line.split(/[;&|()\n`]+/).flatMap(filesRunBy))
    .map((word) => posix.normalize(word).replace(/^(\.\.\/)+/, ''));
  // A check may start in any folder of the workspace, or give an absolute path.
  return (path) =>
    named.some((name) => `/${path}`.endsWith(`/${name}`) || (/^[/$]/.test(name) && name.endsWith(`/${path}`)));
}

/** `npm test` runs the script `test`, which may run others. */
export function withScripts(checks: readonly string[], scripts: ReadonlyMap<string, string>): string[] {
  const lines = new Set(checks);
  for (const line of lines) {
    for (const word of line.split(/[\s;&|()"']+/)) {
      for (const name of [`pre${word}`, word, `post${word}`]) lines.add(scripts.get(name) ?? '');
    }
  }
  return [...lines].filter(Boolean);
}

function filesRunBy(command: string): string[] {
  const words = command.split(/[\s"']+|(?<=--\w+)=/).filter((word) => word && !PRELUDE.test(word));
  const operands = words.filter((word) => !word.startsWith('-') && word !== 'run');
  return [
    ...operands.filter((word, at) =>
      at === 0 ? word.includes('/') : INTERPRETER.test(posix.basename(operands[at - 1] ?? '')),
    ),
    ...words.filter((_, at) => LOADING_FLAG.test(words[at - 1] ?? '')),
  ];
}
