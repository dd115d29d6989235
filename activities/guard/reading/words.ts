import type { ParameterExpansionPart, ParsedScript, SyntaxNode, Word as WordNode, WordPart } from 'unbash';
import { type Call, literal, unknown, upstream, type Variables, type Word } from './call.js';
import { printed } from './printed.js';

/** What expansion needs from the shell around it. */
export interface Expander {
  variables: Variables;
  /** Reads a substitution, and gives the calls whose output it captures. */
  substitute(script: ParsedScript | undefined): Call[];
  /** Reads the substitutions below a node whose value is of no interest. */
  search(node: SyntaxNode): void;
  spend(characters: number): void;
}

const MAX_BRACE_WORDS = 256;

/** The words that one typed word becomes. An assignment's value and a here-document are `whole`: never split. */
export function expand(
  node: Pick<WordNode, 'text' | 'value' | 'parts'>,
  shell: Expander,
  { whole = false } = {},
): Word[] {
  const parts = node.parts ?? [];
  let words = parts.length > 0 ? concatenate(parts, shell, whole) : [literal(node.value)];
  if (parts.some((part) => part.type === 'BraceExpansion') && !whole) words = words.flatMap(expandBraces);
  if (node.text.startsWith('~')) words = words.map((word) => expandTilde(word, shell));
  return words.map((word) => ({ ...word, typed: node.value }));
}

function concatenate(parts: readonly WordPart[], shell: Expander, whole: boolean): Word[] {
  const words: Word[] = [];
  for (const part of parts) {
    const [first, ...rest] = expandPart(part, shell, whole);
    if (!first) continue;
    shell.spend(rest.reduce((sum, word) => sum + word.text.length + 20, first.text.length + first.from.length));
    const last = words.pop();
    words.push(last ? glue(last, first) : first);
    for (const word of rest) words.push(word);
  }
  return words;
}

function glue(left: Word, right: Word): Word {
  return {
    text: left.text + right.text,
    known: left.known && right.known,
    glob: left.glob || right.glob,
    from: right.from.length > 0 ? [...new Set([...left.from, ...right.from])].slice(-50) : left.from,
    each: left.each || right.each,
  };
}

function expandPart(part: WordPart, shell: Expander, quoted: boolean): Word[] {
  const split = (words: Word[]): Word[] => (quoted ? words : words.flatMap(splitFields));
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return [literal(part.value)];
    case 'DoubleQuoted':
    case 'LocaleString':
      return part.parts.length > 0 ? concatenate(part.parts, shell, true) : [literal('')];
    case 'BraceExpansion':
      return part.parts ? concatenate(part.parts, shell, true) : [literal(part.text)];
    case 'Glob':
    case 'ExtendedGlob':
      shell.search(part);
      return [{ ...literal(part.text), glob: true }];
    case 'SimpleExpansion':
      return split(shell.variables[part.text.slice(1)] ?? [unknown(part.text)]);
    case 'ParameterExpansion':
      return split(expandParameter(part, shell));
    case 'CommandExpansion':
      return split([captured(part.text, shell.substitute(part.script))]);
    case 'ProcessSubstitution':
      return [unknown(part.text, shell.substitute(part.script))];
    case 'ArithmeticExpansion':
      shell.search(part);
      return [unknown(part.text)];
  }
}

function expandParameter(part: ParameterExpansionPart, shell: Expander): Word[] {
  const { operation, prefix, index, parameter } = part;
  const value = shell.variables[parameter];
  if (operation?.type === 'Default' && !prefix && !index && !operation.operator.includes('+')) {
    const fallback = expand(operation.operand, shell, { whole: true });
    if (value?.some((word) => word.text !== '')) return value;
    return operation.operator.includes('?') ? [unknown(`$${parameter}`)] : fallback;
  }
  shell.search(part);
  if (!value || prefix || operation) return [unknown(part.text, value?.[0]?.from)];
  return index && /^\d+$/.test(index.value) ? value.slice(Number(index.value)).slice(0, 1) : value;
}

function captured(typed: string, from: Call[]): Word {
  const printing = from.filter((call) => call.program !== 'cd');
  const [only] = printing;
  const text = only && printing.length === 1 ? printed(printing) : undefined;
  if (!only || text === undefined) return unknown(typed, from);
  const known = only.program === 'mktemp' || upstream([only]).every((call) => call.words.every((word) => word.known));
  return { text: text.trimEnd(), known, glob: only.words.some((word) => word.glob), from };
}

function splitFields(word: Word): Word[] {
  if (!word.known) return [word];
  const fields = word.text.split(/\s+/).filter(Boolean);
  return fields.map((text) => ({ ...word, text, glob: /[*?[]/.test(text) }));
}

function expandBraces(word: Word): Word[] {
  const done: Word[] = [];
  const open = [word.text];
  for (let text = open.pop(); text !== undefined; text = open.pop()) {
    if (done.length + open.length > MAX_BRACE_WORDS || text.length > 4096) return [unknown(word.text)];
    const group = /(?<!\$)\{([^{},]*,[^{}]*)\}/.exec(text);
    if (!group) {
      // A range such as {1..9} is judged as the glob that covers it.
      const covered = text.replace(/\{\w+\.\.[\w.]+\}/g, '*');
      done.push({ ...word, text: covered, glob: word.glob || covered !== text });
      continue;
    }
    const [before, after] = [text.slice(0, group.index), text.slice(group.index + group[0].length)];
    for (const choice of (group[1] ?? '').split(',').reverse()) open.push(before + choice + after);
  }
  return done;
}

function expandTilde(word: Word, shell: Expander): Word {
  const home = shell.variables.HOME?.[0];
  if (!home || !/^~(\/|$)/.test(word.text)) return { ...word, known: false };
  return glue(home, { ...word, text: word.text.slice(1) });
}
