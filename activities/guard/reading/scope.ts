import { basename } from 'node:path';
import type { Function as FunctionNode } from 'unbash';
import { absolute, type Call, literal, unknown, type Variables, type Word } from './call.js';

/** The state of one shell, as it changes along a line. */
export interface Scope extends Pick<Call, 'cwd' | 'variables' | 'stdin' | 'outputs' | 'parent' | 'script' | 'place'> {
  functions: Record<string, FunctionNode['body'] | undefined>;
  /** Code to read when this shell ends. */
  traps: string[];
  /** How many script files deep it is. */
  level: number;
  /** Whether `outputs` are added to, not replaced. */
  appends: boolean;
  /** Whether the code being read may be skipped. */
  conditional: boolean;
}

export function rootScope(cwd: string, userHome: string, tmp = '/tmp'): Scope {
  const variables: Variables = Object.create(null);
  const given = { HOME: userHome, PWD: cwd, TMPDIR: tmp, $: '0$$', RANDOM: '0$$' };
  for (const [name, text] of Object.entries(given)) variables[name] = [literal(text)];
  const functions: Scope['functions'] = Object.create(null);
  return { cwd, variables, functions, stdin: [], outputs: [], traps: [], level: 0, appends: false, conditional: false };
}

export function subshell(scope: Scope, changes?: Partial<Scope>): Scope {
  return { ...scope, variables: Object.create(scope.variables), ...changes };
}

export function callIn(name: Word, words: Word[], scope: Scope): Call {
  const { cwd, variables, stdin, outputs, parent, script, place } = scope;
  // A program held in an unknown variable is taken by that variable's name: `$KUBECTL` is likely kubectl.
  const bare = basename(name.text).replace(/^\$\{?(\w+)\}?$/, '$1');
  const program = bare.toLowerCase().replace(/@[\w.^~-]*$|\.exe$/, '');
  return {
    name,
    program,
    words,
    args: words.map(({ text }) => text),
    cwd,
    variables,
    stdin,
    outputs,
    parent,
    script,
    place,
  };
}

export function assign(scope: Scope, name: string, value: Word[]): void {
  const before = scope.variables[name]?.[0]?.text;
  const ambiguous = scope.conditional && before && before !== value[0]?.text;
  const sources = value.flatMap((word) => word.from);
  scope.variables[name] = ambiguous ? [unknown(`$${name}`, sources)] : value;
}

export function setArguments(variables: Variables, words: Word[]): void {
  variables['@'] = words;
  variables['*'] = words;
  for (let position = 1; position <= 9; position++) variables[position] = [words[position - 1] ?? literal('')];
}

export function enter(scope: Scope, folder: Word | undefined): void {
  scope.variables.OLDPWD = scope.variables.PWD;
  scope.cwd = folder?.known && !folder.glob ? absolute(scope.cwd, folder.text) : undefined;
  scope.variables.PWD = [scope.cwd ? literal(scope.cwd) : unknown('$PWD')];
}

/** Does to the scope what a shell builtin would. */
export function applyBuiltin({ program, words, args, stdin }: Call, scope: Scope): void {
  const operands = (): Word[] => words.filter(({ text }) => !/^-./.test(text));
  switch (program) {
    case 'cd':
    case 'pushd': {
      const [folder = scope.variables.HOME?.[0]] = operands();
      return enter(scope, folder?.text === '-' ? scope.variables.OLDPWD?.[0] : folder);
    }
    case 'popd':
      return enter(scope, scope.variables.OLDPWD?.[0]);
    case 'read':
    case 'mapfile':
    case 'readarray':
      for (const { text } of operands()) scope.variables[text] = [{ ...unknown(`$${text}`, stdin), each: true }];
      return;
    case 'unset':
      for (const { text } of operands()) scope.variables[text] = [literal('')];
      return;
    case 'shift':
      return setArguments(scope.variables, scope.variables['@']?.slice(Number(args[0] ?? 1)) ?? []);
    case 'set':
      if (args[0] === '--') setArguments(scope.variables, words.slice(1));
      return;
    case 'trap':
      scope.traps.push(operands()[0]?.text ?? '');
      return;
    default:
  }
}
