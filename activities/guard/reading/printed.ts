import { basename, dirname } from 'node:path';
import { absolute, type Call } from './call.js';
import { readOptions } from './options.js';

interface Files {
  read(cwd: string | undefined, name: string): { text: string } | undefined;
}

/** A name that nothing on the disk has, for whatever `mktemp` would make. */
const FRESH = 'goal-guard-fresh';
const MAX_CHARS = 2_000_000;

/** What these calls would print, if that is plain to see. Without `files`, no file's content is given away. */
export function printed(calls: readonly Call[], files?: Files): string | undefined {
  return joined(calls, (call) => printedBy(call, files));
}

function printedBy(call: Call, files?: Files): string | undefined {
  const operands = (valued?: string): string[] => readOptions(call.words, valued).operands.map(({ text }) => text);
  switch (call.program) {
    case 'echo':
      return /^-[neE]+$/.test(call.args[0] ?? '') ? unescape(call.args.slice(1).join(' ')) : call.args.join(' ');
    case 'printf':
      return format(call.args);
    case 'tee':
    case 'envsubst':
      return printed(call.stdin, files);
    case 'cat': {
      const read = (name: string): string | undefined =>
        name === '-' ? printed(call.stdin, files) : files?.read(call.cwd, name)?.text;
      return joined(call.args.length > 0 ? operands() : ['-'], read);
    }
    case 'base64': {
      const encoded = readOptions(call.words).has('d D decode') ? printed(call.stdin, files) : undefined;
      return encoded && Buffer.from(encoded, 'base64').toString();
    }
    case 'mktemp':
      return `/tmp/${FRESH}`;
    case 'pwd':
      return call.cwd;
    case 'which':
    case 'command':
      return operands()[0];
    case 'dirname':
      return call.args[0] && dirname(operands()[0] ?? '');
    case 'basename':
      return call.args[0] && basename(call.args[0], call.args[1]);
    case 'realpath':
    case 'readlink':
      return absolute(call.cwd, operands()[0] ?? '');
    default:
      return undefined;
  }
}

function joined<T>(items: readonly T[], toText: (item: T) => string | undefined): string | undefined {
  let all: string | undefined;
  for (const item of items) {
    const text = toText(item);
    if (text !== undefined) all = all === undefined ? text : `${all}\n${text}`;
    if (all && all.length > MAX_CHARS) break;
  }
  return all;
}

function format([template = '', ...values]: string[]): string {
  const queue = values.values();
  const filled = unescape(template).replace(/%[sbqd]/g, () => queue.next().value ?? '');
  return [filled, ...queue].join('\n');
}

function unescape(text: string): string {
  return text.replaceAll('\\n', '\n').replaceAll('\\t', '\t');
}
