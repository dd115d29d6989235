import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { parse, type Redirection, type SyntaxNode, type WordPart } from 'unbash';
import { isWithin } from '../util/files.js';
import { attempt } from '../util/inspect.js';
import { matchesPattern } from './patterns.js';
import { type Call, lineage, type Word } from './reading/call.js';
import type { Line } from './reading/line.js';

/** Options that make a program start another, or read its settings and send its credentials elsewhere. */
const STEERING = new Map([
  ['git', /^(--(rece|upl|exe|conf|templ|git-dir|work-tree|rep|separate)|-[cCx]$|ext::)/],
  ['git clone', /^-\w*[uc]/],
  ['gh', /^(--(web|editor|hostname)|-[we]$)/],
  ['ssh', /^-\w*[oFI]/],
  ['scp', /^-\w*[oFSD]/],
  ['rsync', /^(-\w*e|--rsh)/],
]);
const STEERS_ANY =
  /^--(script-shell|node-options|userconfig|globalconfig|registry|kubeconfig|server|post-renderer|endpoint-url|config)\b/;

const MAX_CHAINED = 50;

/** Whether every part of the line needs to leave the sandbox and is on the allow list exactly as typed. */
export function mayRunOutsideAsTyped(command: string, { calls, context, disk }: Line, outsideCalls = calls): boolean {
  const outsiders = new Set(outsideCalls.flatMap(lineage));
  const isAllowed = (call: Call): boolean => {
    const inner = calls.filter((each) => each !== call && !each.script && lineage(each).includes(call));
    const holdsCode = inner.some(({ name }) => name !== call.name && !call.words.includes(name));
    const mustBeNamed = (word: Word): boolean =>
      holdsCode ||
      !word.known ||
      word.glob ||
      [call, ...inner].some((each) => each.name === word || steers(word, each));
    return context.allow.some((pattern) => matchesPattern(pattern, call, { mustBeNamed }));
  };
  const staysInWorkspace = ({ name, words: [folder, ...others], cwd }: Call): boolean => {
    if (name.text !== 'cd' || !cwd || !folder?.known || folder.glob || others.length > 0) return false;
    const path = attempt(() => realpathSync.native(resolve(cwd, folder.text)));
    return path !== undefined && isWithin(context.workspace, path) && disk.hasFolder(path);
  };
  return (
    calls.filter((call) => !call.parent).length <= MAX_CHAINED &&
    isPlain(parse(command)) &&
    calls.every((call) => call.parent || staysInWorkspace(call) || (outsiders.has(call) && isAllowed(call)))
  );
}

function steers({ text }: Word, { program, args, words }: Call): boolean {
  if ([STEERS_ANY, STEERING.get(program), STEERING.get(`${program} ${args[0]}`)].some((each) => each?.test(text)))
    return true;
  // A jq filter can print the environment.
  return (
    program === 'gh' && /\$ENV|(?<![.\w])env\b|qenv/.test(text) && words.some((word) => /^(-\w*q|--jq)/.test(word.text))
  );
}

function isPlain(node: SyntaxNode): boolean {
  switch (node.type) {
    case 'Script':
    case 'AndOr':
    case 'Pipeline':
      return node.commands.every(isPlain);
    case 'Statement':
      return !node.background && isPlain(node.command);
    case 'Command':
      return (
        node.prefix.length === 0 &&
        [...(node.name ? [node.name] : []), ...node.args].every(isPlain) &&
        node.redirects.every(isHarmless)
      );
    case 'Word':
      return node.parts?.every(runsNothing) ?? true;
    default:
      return false;
  }
}

function runsNothing(part: WordPart): boolean {
  if (part.type === 'DoubleQuoted') return part.parts.every(runsNothing);
  if (part.type === 'ParameterExpansion') return !part.operation && !part.index && !part.prefix;
  return /^(Literal|SingleQuoted|AnsiCQuoted|SimpleExpansion)$/.test(part.type) || !/[$`(]/.test(part.text);
}

function isHarmless(redirect: Redirection): boolean {
  if (redirect.type === 'HereDoc') return redirect.body.parts?.every(({ type }) => type === 'Literal') ?? true;
  const target = redirect.target?.text ?? '';
  return target === '/dev/null' || (redirect.operator === '>&' && /^[12]$/.test(target));
}
