import { type Call, literal, type Word } from './call.js';
import type { Launch } from './launch.js';
import { readOptions } from './options.js';

interface Wrapper {
  /** Options that take a value. */
  valued?: string;
  /** How many operands come before the command. */
  skip?: number;
  /** Options whose value is shell code, and those whose value is the folder to run in. */
  code?: string;
  folder?: string;
  /** Its code may also follow an operand, as in `su user -c code`. */
  lateCode?: boolean;
  /** The word that the command follows, if it is given. */
  after?: RegExp;
  /** Options that make it run nothing. */
  unless?: string;
  /** It hands its operands to a shell. */
  shell?: boolean;
}

const TOOL_SCRIPT = /(^|\/)(manage\.py|setup\.py|artisan|console|rails|\.bin\/[\w-]+)$/;

const WRAPPERS = new Map(
  Object.entries<Wrapper>({
    'sudo|doas|pkexec': { valued: 'u g h p C R T U user group host prompt', folder: 'D chdir', unless: 'l list' },
    'su|runuser': { valued: 'u g s user shell', code: 'c command', lateCode: true },
    env: { valued: 'u unset', code: 'S split-string', folder: 'C chdir' },
    command: { unless: 'v V' },
    'builtin|nohup|setsid|busybox|unbuffer|chronic|caffeinate|cross-env|corepack|fakeroot|torsocks|proxychains': {},
    'exec|time|nice|ionice|stdbuf|strace|ltrace': { valued: 'a f o n c i e format output adjustment' },
    'timeout|gtimeout': { valued: 's k signal kill-after', skip: 1 },
    'taskset|chrt|chroot|faketime|direnv exec': { skip: 1 },
    flock: { valued: 'w E timeout', skip: 1, code: 'c command', lateCode: true },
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
      after: /^--$/,
    },
    'aws-vault exec|mise exec|mise x': { skip: 1, after: /^--$/ },
    'nix develop|nix shell': { after: /^(-c|--command)$/ },
    'nix-shell': { code: 'run command', lateCode: true },
    'devbox run|lerna exec': { after: /^--$/ },
  }).flatMap(([names, wrapper]) => names.split('|').map((name) => [name, wrapper] as const)),
);

/** The command inside a program whose job is to run another. */
export function unwrap(call: Call): Launch[] | undefined {
  const { program, words, args } = call;
  if (/^(python[\d.]*|php|node|ruby)$/.test(program)) return interpretedTool(call);
  if (program === 'concurrently') {
    return readOptions(words, 'n c p s names prefix prefix-colors success').operands.map(({ text }) => ({
      run: text.replace(/^(npm|pnpm|yarn|bun):/, '$1 run '),
    }));
  }
  if (/^(pwsh|powershell)$/.test(program)) {
    // It is no POSIX shell, but its simple commands have the same shape.
    const at = args.findIndex((arg) => /^-c(ommand)?$/i.test(arg));
    const commands =
      at < 0
        ? []
        : args
            .slice(at + 1)
            .join(' ')
            .split(/[;|\n]/);
    return commands.map((code) => ({ run: code.trim().split(/\s+/).map(literal) }));
  }
  if (/^(npm-run-all|run-s|run-p)$/.test(program)) {
    return readOptions(words).operands.map(({ text }) => ({ run: `npm run ${text}` }));
  }
  const withVerb = WRAPPERS.get(`${program} ${args[0]}`);
  const wrapper = withVerb ?? WRAPPERS.get(program);
  if (!wrapper) return undefined;
  const given = withVerb ? words.slice(1) : words;
  const usual = inside(given, wrapper, /^(command|builtin)$/.test(program));
  // The marker may be the wrapper's or the inner command's, so both readings are judged.
  const marker = given.findIndex(({ text }) => wrapper.after?.test(text));
  const marked = given.slice(marker + 1);
  const isKnown = usual.some(({ run }) => run[0] === marked[0]);
  return marker < 0 || isKnown ? usual : [...usual, ...inside(marked, {}, false)];
}

/** `python -m twine` and `php artisan` are judged as the tools that they start. */
function interpretedTool({ words }: Call): Launch[] {
  const start = words.findIndex(
    ({ text }, at) => !/^-(?![mcer]$)/.test(text) && !/^-[WX]$/.test(words[at - 1]?.text ?? ''),
  );
  const first = words[start]?.text ?? '';
  if (first === '-m') return [{ run: words.slice(start + 1), replaces: true }];
  return TOOL_SCRIPT.test(first) ? [{ run: words.slice(start), replaces: true }] : [];
}

function inside(words: Word[], wrapper: Wrapper, sameShell: boolean): Launch[] {
  const { valued = '', code = '', folder = '', unless = '', skip = 0, shell, lateCode } = wrapper;
  const allValued = `${valued} ${code} ${folder}`;
  const options = readOptions(words, allValued, { inOrder: true });
  if (options.has(unless)) return [];
  const rest = options.operands.slice(skip);
  const given = options.value(code) ?? readOptions(rest.slice(0, 4), allValued).value(lateCode ? code : '');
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
