import { type Call, literal, type Word } from './call.js';
import type { Disk } from './disk.js';
import type { Launch } from './launch.js';
import { readOptions } from './options.js';
import { printed } from './printed.js';

const SHELL = /^((ba|da|z|k|a|mk)?sh|shell)$/;
const OTHER_LANGUAGE = /^#!(?![^\n]*\b(ba|da|z|k|a|mk)?sh\b)/;

/** The code that a shell, `eval` or `source` is given, or that lies in a script run by its path. */
export function shellCode(call: Call, disk: Disk): Launch[] | undefined {
  const { program, name, words } = call;
  if (program === 'eval') return [{ run: words.map((word) => codeIn(word, disk)).join(' '), sameShell: true }];
  if (program === 'source' || program === '.') {
    return fromFile(call, words, disk).map((launch) => ({ ...launch, sameShell: true, arguments: undefined }));
  }
  if (program === 'at' || program === 'batch') return fromStdin(call, [], disk);
  if (SHELL.test(program)) {
    const options = readOptions(words, 'o O rcfile init-file', { inOrder: true });
    const [first, ...rest] = options.operands;
    if (options.has('n')) return [];
    if (options.has('c')) return first ? [{ run: codeIn(first, disk), arguments: rest.slice(1), replaces: true }] : [];
    return first && !options.has('s')
      ? fromFile(call, options.operands, disk)
      : fromStdin(call, options.operands, disk);
  }
  if (!name.text.includes('/')) return undefined;
  const launches = fromFile(call, [name, ...words], disk);
  return launches.filter(
    ({ run }) => typeof run === 'string' && !OTHER_LANGUAGE.test(run) && !/\.(py|[cm]?[jt]s|rb)$/.test(name.text),
  );
}

/** `eval "$(cat setup.sh)"` runs what the substitution prints. */
function codeIn(word: Word, disk: Disk): string {
  return (!word.known && word.text.startsWith('$(') ? printed(word.from, disk) : undefined) ?? word.text;
}

function fromFile(call: Call, [file, ...rest]: Word[], disk: Disk): Launch[] {
  if (!file) return [];
  if (file.text === '-' || file.text === '/dev/stdin') return fromStdin(call, rest, disk);
  if (file.text.startsWith('<(')) return [{ run: printed(file.from, disk) ?? '', arguments: rest }];
  const found = call.place ? undefined : disk.read(call.cwd, file.text);
  if (!found) return [];
  const self = literal(file.text);
  const script = { label: file.text, users: found.users };
  return [
    {
      run: found.text,
      script,
      arguments: rest,
      variables: [
        ['0', self],
        ['BASH_SOURCE', self],
      ],
    },
  ];
}

function fromStdin(call: Call, rest: Word[], disk: Disk): Launch[] {
  const code = printed(call.stdin, disk);
  return code === undefined ? [] : [{ run: code, arguments: rest, stdin: [] }];
}
