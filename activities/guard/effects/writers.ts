import { basename, join } from 'node:path';
import { type Call, literal, type Word } from '../reading/call.js';
import { type Options, readOptions } from '../reading/options.js';

/** What a command does to a path. A `change`, such as appending, loses nothing that the guard can name. */
export interface Write {
  action: 'remove' | 'overwrite' | 'change';
  target: Word;
  recursive?: boolean;
}

type Targets = (options: Options, call: Call) => Word[];

/** Options are named as for `readOptions`. */
interface Writer {
  programs: string;
  action: Write['action'];
  targets: Targets;
  valued?: string;
  /** It writes only with one of the options in `only`, and with none of those in `unless`. */
  only?: string;
  unless?: string;
  /** With an argument like this it keeps the old contents, by appending or in a backup. */
  keeps?: RegExp;
  /** Options that make it enter folders. */
  recursive?: string;
}

const all: Targets = ({ operands }) => operands;
const last: Targets = ({ operands }) => operands.slice(1).slice(-1);
const redirected: Targets = (_, { outputs }) => outputs;
const afterScript: Targets = (options) => options.operands.slice(options.values(SCRIPT).length > 0 ? 0 : 1);
const folderOrHere =
  (names: string): Targets =>
  (options) => [options.values(names)[0] ?? literal('.')];
const renamed =
  (rename: (text: string) => string): Targets =>
  ({ operands }) =>
    operands.map((word) => ({ ...word, text: rename(word.text) }));
const after =
  (prefix: RegExp): Targets =>
  (_, { words }) =>
    words.flatMap((word) => (prefix.test(word.text) ? { ...word, text: word.text.replace(prefix, '') } : []));
const following =
  (option: RegExp): Targets =>
  (_, { words, args }) =>
    words.filter((_word, at) => option.test(args[at - 1] ?? ''));
const output = (names: string, valued = ''): Omit<Writer, 'programs'> => ({
  action: 'overwrite',
  valued: `${names} ${valued}`,
  targets: (options) => options.values(names),
});
const downloaded: Targets = (options) =>
  options.operands.map((word) => ({
    ...word,
    text: join(options.value('output-dir') ?? '.', basename(word.text.replace(/[?#].*/s, ''))),
  }));
/** `.backup FILE` and its like overwrite that file, and `.restore` the open database. */
const overwrittenDatabases: Targets = ({ operands }) =>
  operands.flatMap((word) => {
    const file = /^\.(?:backup|save|output|once) +(?:main +)?['"]?([^'"]+)/.exec(word.text)?.[1];
    return file ? [{ ...word, text: file }] : operands.slice(0, word.text.startsWith('.restore ') ? 1 : 0);
  });

const SCRIPT = 'e E f expression file';
const IN_PLACE = { action: 'overwrite', targets: afterScript, keeps: /^(-[a-zA-Z]*i[.~_]|--in-place=.)/ } as const;
const PACKERS = 'gzip|pigz|bzip2|xz|lzma|compress';
const UNPACKERS = 'gunzip|unpigz|bunzip2|unxz|unlzma|uncompress';
const PRINTS = 'c stdout to-stdout t test l list';
const CURL_VALUED = 'A b c C d D e E F H K m T u w x X output-dir';
const TAR_VALUED = 'f C T X file directory exclude';

const WRITERS: Writer[] = [
  { programs: '>', action: 'overwrite', targets: redirected },
  { programs: '>>', action: 'change', targets: redirected },
  { programs: 'sqlite3', action: 'overwrite', targets: overwrittenDatabases },
  { programs: 'unlink', action: 'remove', targets: all },
  { programs: 'tee|sponge', action: 'overwrite', targets: all, keeps: /^(-[ip]*a|--append)/ },
  {
    programs: 'truncate',
    action: 'overwrite',
    targets: all,
    valued: 's r size reference',
    keeps: /^(-s|--size=)?[+>%]/,
  },
  {
    programs: 'fallocate',
    action: 'overwrite',
    targets: all,
    valued: 'l o',
    only: 'c p z collapse-range punch-hole zero-range',
  },
  { programs: 'dd', action: 'overwrite', targets: after(/^of=/), keeps: /^oflag=.*append/ },
  { programs: 'sed|gsed', ...IN_PLACE, valued: 'e f l expression file', only: 'i in-place' },
  { programs: 'perl|ruby', ...IN_PLACE, valued: 'e E I M m r', only: 'i' },
  { programs: 'awk|gawk', ...IN_PLACE, valued: 'e f i v F include', only: 'i include' },
  { programs: 'yq', action: 'overwrite', targets: all, only: 'i inplace in-place' },
  { programs: 'ed|ex|dos2unix|unix2dos|mogrify|mkfs|mke2fs|mkswap', action: 'overwrite', targets: all },
  {
    programs: 'patch',
    action: 'overwrite',
    targets: ({ operands }) => operands.slice(0, 1),
    valued: 'p i d',
    keeps: /^(-b|--backup)$/,
  },
  { programs: 'uniq|xxd', action: 'overwrite', targets: last, valued: 'f s w c g l' },
  { programs: 'convert|magick', action: 'overwrite', targets: last },
  { programs: 'ffmpeg', action: 'overwrite', targets: (_, { words }) => words.slice(-1), only: 'y' },
  { programs: 'sort', ...output('o output', 'k t S T') },
  { programs: 'shuf|iconv|base64|pandoc|gpg|age|zstd|cc|gcc|clang|git archive|git diff', ...output('o output') },
  { programs: 'pg_dump|pg_dumpall', ...output('f file') },
  { programs: 'mysqldump', ...output('r result-file') },
  { programs: 'wget', ...output('O output-document', 'o a e P U'), keeps: /^(-c|--continue|-nc|--no-clobber)$/ },
  { programs: 'curl', ...output('o output', CURL_VALUED), keeps: /^(-C|--continue-at|--no-clobber)$/ },
  { programs: 'curl', action: 'overwrite', targets: downloaded, valued: `o ${CURL_VALUED}`, only: 'O remote-name' },
  { programs: 'openssl', action: 'overwrite', targets: following(/^-(key)?out$/) },
  {
    programs: `${PACKERS}|${UNPACKERS}`,
    action: 'remove',
    targets: all,
    unless: `k keep ${PRINTS}`,
    recursive: 'r recursive',
  },
  {
    programs: 'gzip|pigz',
    action: 'overwrite',
    targets: renamed((text) => `${text}.gz`),
    only: 'f force',
    unless: PRINTS,
  },
  {
    programs: `${PACKERS}|${UNPACKERS}`,
    action: 'overwrite',
    targets: renamed((text) => /^(.*)\.(gz|bz2|xz|lzma|Z)$/s.exec(text)?.[1] ?? ''),
    only: 'f force',
    unless: PRINTS,
  },
  { programs: 'zstd|unzstd', action: 'remove', targets: all, valued: 'o', only: 'rm' },
  { programs: 'zip', action: 'remove', targets: ({ operands }) => operands.slice(1), only: 'm move', recursive: 'r' },
  { programs: 'tar', ...output('f file', TAR_VALUED), only: 'c create' },
  {
    programs: 'tar',
    action: 'remove',
    targets: all,
    valued: TAR_VALUED,
    only: 'remove-files',
    recursive: 'remove-files',
  },
  {
    programs: 'tar',
    action: 'overwrite',
    targets: all,
    valued: TAR_VALUED,
    only: 'x extract',
    unless: 'C directory k O',
  },
  // What an archive or a patch holds is not read, so only the folder that it goes to is known.
  {
    programs: 'tar',
    action: 'change',
    targets: folderOrHere('C directory'),
    valued: TAR_VALUED,
    only: 'x extract',
    unless: 'k O',
  },
  { programs: 'unzip', action: 'change', targets: folderOrHere('d'), valued: 'd', only: 'o' },
  { programs: 'patch|git apply', action: 'change', targets: folderOrHere('d'), valued: 'd', only: 'R reverse' },
];

const BY_PROGRAM = new Map<string, Writer[]>();
for (const writer of WRITERS) {
  for (const name of writer.programs.split('|')) BY_PROGRAM.set(name, [...(BY_PROGRAM.get(name) ?? []), writer]);
}

/** The files that a call names and would write or remove. `rm` and the programs that copy are judged elsewhere. */
export function writesOf(call: Call): Write[] {
  const name = call.program === 'git' ? `git ${call.args[0]}` : call.program.replace(/^mkfs\..*/, 'mkfs');
  return (BY_PROGRAM.get(name) ?? []).flatMap(
    ({ action, targets, valued, only, unless = '', keeps, recursive = '' }) => {
      const options = readOptions(argumentsOf(call), valued);
      if ((only && !options.has(only)) || options.has(unless)) return [];
      const does = call.args.some((arg) => keeps?.test(arg)) ? 'change' : action;
      return targets(options, call).map((target) => ({ action: does, target, recursive: options.has(recursive) }));
    },
  );
}

function argumentsOf({ program, words }: Call): Word[] {
  const [first, ...rest] = words;
  if (program === 'git') return rest;
  // tar takes its first options without a dash.
  return program === 'tar' && first && !first.text.startsWith('-') ? [literal(`-${first.text}`), ...rest] : words;
}
