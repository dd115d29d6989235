import { type Call, literal, unknown, type Word } from './call.js';
import type { Launch } from './launch.js';
import { readOptions } from './options.js';
import { printed } from './printed.js';

interface Wrapper {
  /** Options that take a value. */
  valued?: string;
  /** How many operands come before the command. */
  skip?: number;
  /** Options whose value is shell code, and those whose value is the folder to run in. */
  code?: string;
  folder?: string;
  /** Options that make it run nothing. */
  unless?: string;
  /** It hands its operands to a shell. */
  shell?: boolean;
}

const WRAPPERS = new Map(
  Object.entries<Wrapper>({
    'sudo|doas|pkexec': { valued: 'u g h p C R T U user group host prompt', folder: 'D chdir', unless: 'l list' },
    'su|runuser': { valued: 'u g s user shell', code: 'c command' },
    env: { valued: 'u unset', code: 'S split-string', folder: 'C chdir' },
    command: { unless: 'v V' },
    'builtin|nohup|setsid|busybox|unbuffer|chronic|caffeinate|cross-env|corepack|fakeroot|torsocks|proxychains': {},
    'exec|time|nice|ionice|stdbuf|strace|ltrace': { valued: 'a f o n c i e format output adjustment' },
    'timeout|gtimeout': { valued: 's k signal kill-after', skip: 1 },
    'taskset|chrt|chroot|faketime|direnv exec': { skip: 1 },
    flock: { valued: 'w E timeout', skip: 1, code: 'c command' },
    script: { code: 'c command' },
    watch: { valued: 'n interval', shell: true },
    sshpass: { valued: 'p f d' },
    'xvfb-run': { valued: 's n server-args' },
    'dotenv|dotenv run|env-cmd': { valued: 'e f v' },
    'npx|pnpx|bunx|npm exec|npm x|pnpm exec|pnpm dlx|yarn dlx|yarn exec|bun x': {
      valued: 'p w package workspace',
      code: 'c call',
    },
    'uvx|uv run|pipx run|poetry run|pipenv run|pdm run|hatch run|rye run|pixi run|bundle exec|composer exec': {
      valued: 'p with from python project extra group spec env-file',
      folder: 'directory',
    },
    'conda run|mamba run|micromamba run': { valued: 'n p name prefix', folder: 'cwd' },
    'op run|doppler run|dotenvx run|infisical run|railway run|asdf exec|rbenv exec|pyenv exec': {
      valued: 'f e env-file',
    },
    'aws-vault exec|mise exec': { skip: 1 },
  }).flatMap(([names, wrapper]) => names.split('|').map((name) => [name, wrapper] as const)),
);

/** The command inside a program whose job is to run another. */
export function unwrap(call: Call): Launch[] | undefined {
  const { program, words, args } = call;
  if (program === 'xargs' || program === 'parallel') return forEachLine(call);
  if (program === 'find') return findActions(call);
  if (program === 'git') return withoutGitOptions(call);
  if (/^(python[\d.]*|php|node|ruby)$/.test(program)) {
    const run = args[0] === '-m' ? words.slice(1) : words;
    const isTool =
      args[0] === '-m' || /(^|\/)(manage\.py|setup\.py|artisan|console|rails|\.bin\/[\w-]+)$/.test(args[0] ?? '');
    return isTool ? [{ run, replaces: true }] : [];
  }
  const withVerb = WRAPPERS.get(`${program} ${args[0]}`);
  const wrapper = withVerb ?? WRAPPERS.get(program);
  return wrapper && inside(withVerb ? words.slice(1) : words, wrapper, /^(command|builtin)$/.test(program));
}

function inside(words: Word[], wrapper: Wrapper, sameShell: boolean): Launch[] {
  const { valued = '', code = '', folder = '', unless = '', skip = 0, shell } = wrapper;
  const allValued = `${valued} ${code} ${folder}`;
  const options = readOptions(words, allValued, { inOrder: true });
  if (options.has(unless)) return [];
  const rest = options.operands.slice(skip);
  const given = options.value(code) ?? readOptions(rest.slice(0, 4), allValued).value(userFirst(wrapper) ? code : '');
  if (given !== undefined) return [{ run: given, replaces: true }];
  if (shell) return [{ run: rest.map(({ text }) => text).join(' '), replaces: true }];

  const start = rest.findIndex(({ text }) => !/^(\w+=|--?$)/.test(text));
  if (start < 0) return [];
  const variables = rest.slice(0, start).map((word): [string, Word] => {
    const [name = ''] = word.text.split('=', 1);
    return [name, { ...word, text: word.text.slice(name.length + 1) }];
  });
  return [{ run: rest.slice(start), replaces: true, sameShell, variables, cwd: options.values(folder)[0] }];
}

/** `su user -c code` and `flock file -c code` take their code after an operand. */
function userFirst(wrapper: Wrapper): boolean {
  return wrapper === WRAPPERS.get('su') || wrapper === WRAPPERS.get('flock');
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

function withoutGitOptions({ name, words, args }: Call): Launch[] {
  if (!args[0]?.startsWith('-')) {
    const [verb, action] = args;
    const nested = (verb === 'submodule' && action === 'foreach') || (verb === 'bisect' && action === 'run');
    const code = nested
      ? args
          .slice(2)
          .join(' ')
          .replace(/^(--recursive |--quiet |-q )+/, '')
      : verb === 'rebase' && readOptions(words, 'x exec').value('x exec');
    return code ? [{ run: code }] : [];
  }
  const options = readOptions(words, 'C c git-dir work-tree namespace config-env', { inOrder: true });
  const [verb, ...rest] = options.operands;
  if (!verb || verb.text.startsWith('-') || options.has('help version')) return [];
  const folders = [...options.values('C'), ...options.values('work-tree')];
  const cwd = folders.length > 1 ? unknown('') : folders[0];
  const alias = options.values('c').find(({ text }) => text.startsWith(`alias.${verb.text}=`));
  if (!alias) return [{ run: [name, verb, ...rest], replaces: true, cwd }];
  const meaning = alias.text.slice(alias.text.indexOf('=') + 1);
  return [
    {
      run: `${meaning.startsWith('!') ? meaning.slice(1) : `git ${meaning}`} "$@"`,
      arguments: rest,
      replaces: true,
      cwd,
    },
  ];
}
