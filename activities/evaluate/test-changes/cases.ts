import { hasTestName, subjectOf } from './file-roles.js';
import { type Language, languageOf } from './languages.js';

export interface TestCase {
  name: string;
  /** Why it does not run, if it does not. */
  off: 'skipped' | 'left out by a focused test' | undefined;
  /** Its lines after the first, without spacing. It identifies a case that was renamed. */
  body: string;
}

export interface TestFile {
  cases: TestCase[];
  /** The names of cases that stand in comments. */
  commented: Set<string>;
  /** Its distinctive lines, without spacing. */
  lines: Set<string>;
  assertions: number;
  skips: number;
}

/** A case or a group. Nesting is read from indentation, which serves every language alike. */
interface Block {
  name: string;
  isGroup: boolean;
  isSkipped: boolean;
  isFocused: boolean;
  indent: number;
  first: number;
  last: number;
}

const CAN_FAIL = /assert|expect|exit|throw|raise|fail|check|\bdiff\b|\bgrep\b|^[ \t]*\[/im;
const BOILERPLATE = /^(import|from|use|using|package|#include|#!)|require\b/;

export function readTestFile(path: string, text: string): TestFile {
  const language = languageOf(path);
  const { code, comments } = separate(text, language);
  const lines = code.split('\n');
  const blocks = findBlocks(text, code, lines, language);
  const isFileOff =
    skipsItself(lines, language) || language.skipMark.test(text.match(/^\/\/(go:| \+)build.*/m)?.[0] ?? '');
  const hasFocus = blocks.some(({ isFocused }) => isFocused);
  const textLines = text.split('\n');
  const cases: TestCase[] = [];
  let around: Block[] = [];
  for (const block of blocks) {
    around = [...around.filter(({ last, indent }) => last >= block.first && indent < block.indent), block];
    if (block.isGroup) continue;
    const isSkipped = isFileOff || around.some(({ isSkipped }) => isSkipped);
    const isLeftOut = hasFocus && !around.some(({ isFocused }) => isFocused);
    const body = squeeze(textLines.slice(block.first + 1, block.last + 1).join(''));
    cases.push({
      name: block.name,
      off: isSkipped ? 'skipped' : isLeftOut ? 'left out by a focused test' : undefined,
      body,
    });
  }
  // A plain script is one case.
  if (blocks.length === 0 && hasTestName(path) && CAN_FAIL.test(code)) {
    cases.push({ name: subjectOf(path) || path, off: undefined, body: squeeze(text) });
  }
  const inComments = [...comments.matchAll(language.declaration)].filter(({ groups }) => !groups?.group);
  return {
    cases,
    commented: new Set(inComments.map((match) => nameOf(match, comments))),
    lines: new Set(textLines.map(squeeze).filter((line) => line.length > 8 && !BOILERPLATE.test(line))),
    assertions: code.match(language.assertion)?.length ?? 0,
    skips: code.match(language.anySkip)?.length ?? 0,
  };
}

/** The code with its comments and the insides of its strings blanked, each character in its place; and the comments. */
function separate(text: string, { literal }: Language): { code: string; comments: string } {
  const blank = (part: string): string => part.replace(/[^\n]/g, ' ');
  let [code, comments] = ['', ''];
  for (const { 0: found, index, groups } of text.matchAll(literal)) {
    code += text.slice(code.length, index);
    code +=
      groups?.comment || found.includes('\n')
        ? blank(found)
        : found.slice(0, 1) + blank(found.slice(1, -1)) + found.slice(-1);
    if (groups?.comment) comments += `${found.replace(/^(\/\/+|\/\*+|#+) ?/, '')}\n`;
  }
  // Lines this long are minified code or data, and would be slow to take apart.
  return { code: (code + text.slice(code.length)).replace(/^.{2000,}/gm, blank), comments };
}

function findBlocks(text: string, code: string, lines: string[], language: Language): Block[] {
  let [line, lineEnd] = [0, lines[0]?.length ?? 0];
  const lineAt = (index: number): number => {
    while (lineEnd < index) lineEnd += (lines[++line]?.length ?? 0) + 1;
    return line;
  };
  return Array.from(code.matchAll(language.declaration), (match) => {
    const top = lineAt(match.index);
    const first = lineAt(match.indices?.groups?.name?.[0] ?? match.index);
    const indent = indentOf(lines[top] ?? '');
    const last = lastLineOf(lines, first, indent);
    const body = lines.slice(first + 1, last + 1);
    const isMarked = language.skipMark.test(match[0]) || language.skipMark.test(annotationsAbove(lines, top));
    return {
      name: nameOf(match, text),
      isGroup: match.groups?.group !== undefined,
      isSkipped: isMarked || skipsItself(body, language),
      isFocused: language.focusMark?.test(match[0]) ?? false,
      indent,
      first,
      last,
    };
  });
}

function nameOf(match: RegExpExecArray, text: string): string {
  return text.slice(...(match.indices?.groups?.name ?? [0, 0])).replace(/^['"`]|['"`]$/g, '');
}

/** A lone opening brace, or the end of a long signature, has the declaration's indentation but belongs to its block. */
function lastLineOf(lines: string[], first: number, indent: number): number {
  let last = first;
  for (let at = first + 1; at < lines.length; at++) {
    const line = lines[at] ?? '';
    if (!line.trim()) continue;
    if (indentOf(line) <= indent && !/^\s*(\{|[)\]].*[:{])\s*$/.test(line)) break;
    last = at;
  }
  return last;
}

function annotationsAbove(lines: string[], top: number): string {
  const indent = indentOf(lines[top] ?? '');
  let from = top;
  for (let at = top - 1, depth = 0; at >= Math.max(0, top - 50); at--) {
    const line = lines[at] ?? '';
    depth += line.split(/[)\]]/).length - line.split(/[([]/).length;
    if (depth > 0) continue;
    if (indentOf(line) !== indent || !/^\s*(@|#?\[)/.test(line)) break;
    from = at;
  }
  const own = lines[top]?.match(/^\s*(@|#?\[).*/)?.[0] ?? '';
  return [...lines.slice(from, top), own].join('\n');
}

/** A skip that is indented further, or comes after a `return`, is under a condition and left to the evaluator. */
function skipsItself(body: string[], { skipStatement }: Language): boolean {
  const [first = '', ...rest] = body.filter((line) => /\w/.test(line));
  if (/^\s+return;?\s*$/.test(first) && rest.length > 0) return true;
  for (const line of [first, ...rest]) {
    if (indentOf(line) === indentOf(first) && skipStatement?.test(line.trim())) return true;
    if (/\b(return|next)\b|^\s*if\b.*\)\s*$/.test(line)) return false;
  }
  return false;
}

function squeeze(text: string): string {
  return text.replace(/\s/g, '');
}

function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}
