import { type Call, literal, unknown, type Word } from './call.js';
import type { Launch } from './launch.js';
import { readOptions } from './options.js';
import { printed } from './printed.js';

export const FD_RUNS = /^(-[xX]|--exec(-batch)?)$/;

/** The command that `xargs`, `parallel`, `find` or `fd` runs on each item of a list. */
export function itemCommands(call: Call): Launch[] | undefined {
  if (call.program === 'xargs' || call.program === 'parallel') return forEachLine(call);
  if (call.program === 'find') return findActions(call);
  return /^fd(find)?$/.test(call.program) ? fdAction(call) : undefined;
}

function forEachLine(call: Call): Launch[] {
  const valued = 'I J n P L d E s a j max-args max-procs delimiter arg-file jobs';
  const options = readOptions(call.words, valued, { inOrder: true });
  const listAt = options.operands.findIndex(({ text }) => text === ':::');
  const command = listAt < 0 ? options.operands : options.operands.slice(0, listAt);
  const items = listAt < 0 ? linesOf(call.stdin) : options.operands.slice(listAt + 1);
  const marker = options.value('I J replace') ?? '{}';
  if (call.program === 'parallel' && command.length === 1) {
    const code = command[0]?.text ?? '';
    return [{ run: code.includes(marker) ? code.replaceAll(marker, '"$@"') : `${code} "$@"`, arguments: items }];
  }
  const placed = command.some(({ text }) => text.includes(marker));
  return [{ ...(placed ? fillIn(command, marker, items) : { run: [...command, ...items] }), stdin: [] }];
}

function linesOf(from: readonly Call[]): Word[] {
  const text = from.every(({ words }) => words.every((word) => word.known)) ? printed(from) : undefined;
  if (text === undefined) return [{ ...unknown('$input', from), each: true }];
  const glob = from.some(({ words }) => words.some((word) => word.glob));
  return text.split(/\s+/).flatMap((item) => (item ? { ...literal(item), glob, from } : []));
}

function findActions(call: Call): Launch[] {
  const found: Launch[] = [];
  let command: Word[] | undefined;
  for (const word of [...call.words, literal(';')]) {
    if (!command) {
      if (/^-(exec|ok)(dir)?$/.test(word.text)) command = [];
    } else if (word.text === ';' || word.text === '+') {
      found.push(fillIn(command, '{}', [{ ...unknown('$input', [call]), each: true }]));
      command = undefined;
    } else command.push(word);
  }
  return found;
}

function fdAction(call: Call): Launch[] {
  const at = call.args.findIndex((arg) => FD_RUNS.test(arg));
  if (at < 0) return [];
  const command = call.words.slice(at + 1).filter(({ text }) => text !== ';');
  const placed = command.some(({ text }) => text.includes('{}')) ? command : [...command, literal('{}')];
  return [fillIn(placed, '{}', [{ ...unknown('$input', [call]), each: true }])];
}

/** A marker inside a longer word may be part of shell code, so there it becomes a variable that holds the items. */
function fillIn(command: Word[], marker: string, items: Word[]): Launch {
  const run = command.flatMap((word) => {
    if (word.text === marker) return items;
    if (!word.text.includes(marker)) return word;
    return {
      ...word,
      text: word.text.replaceAll(`'${marker}'`, marker).replaceAll(marker, () => '${input}'),
      known: false,
    };
  });
  return { run, variables: items.length === 1 && items[0] ? [['input', items[0]]] : [] };
}
