import {
  type AndOr,
  type Assignment,
  type Case,
  type Command,
  forEachChild,
  parse,
  type Redirection,
  type SyntaxNode,
} from 'unbash';
import { type Call, literal, unknown, type Word } from './call.js';
import type { Disk } from './disk.js';
import { launches } from './launches.js';
import { streamsOf } from './redirections.js';
import { applyBuiltin, assign, callIn, enter, type Scope, setArguments, subshell } from './scope.js';
import { type Expander, expand } from './words.js';

const MAX_STEPS = 100_000;
const MAX_DEPTH = 250;
const MAX_WORDS = 10_000;
const MAX_PIPELINE = 64;
const MAX_SCRIPT_LEVEL = 3;
const CHARACTERS_PER_STEP = 100;

/** Follows shell code as the shell would, taking every branch that it cannot rule out, and collects the calls. */
export class Reader {
  readonly calls: Call[] = [];
  syntaxError: string | undefined;
  private steps = 0;
  private depth = 0;
  private readonly running = new Set<SyntaxNode>();

  constructor(private readonly disk: Disk) {}

  /** Gives the calls whose output the code prints. Throws a RangeError if it is too long or too deep to follow. */
  read(code: string, scope: Scope): Call[] {
    this.spend(1 + code.length / CHARACTERS_PER_STEP);
    const outerTraps = scope.traps;
    scope.traps = [];
    const printing = this.visit(parse(code), scope);
    for (const trap of scope.traps) this.read(trap, subshell(scope));
    scope.traps = outerTraps;
    return printing;
  }

  private spend(steps: number): void {
    this.steps += steps;
    if (this.steps > MAX_STEPS || this.depth > MAX_DEPTH) throw new RangeError('too much to follow');
  }

  private visit(node: SyntaxNode, scope: Scope): Call[] {
    this.depth++;
    this.spend(1);
    const printing = this.follow(node, scope);
    this.depth--;
    return printing;
  }

  private follow(node: SyntaxNode, scope: Scope): Call[] {
    switch (node.type) {
      case 'Script':
        // A script file may end in a payload that is not shell code, so only the line's own syntax errors count.
        if (!scope.script) this.syntaxError ??= node.errors?.[0]?.message;
        return this.children(node, scope);
      case 'Statement':
        return this.statement(node.command, node.background ? subshell(scope) : scope);
      case 'Command':
        return this.command(node, scope);
      case 'AndOr':
        return node.commands.flatMap((part, at) => this.within(scope, at > 0 ? { conditional: true } : {}, part));
      case 'Pipeline':
        if (node.commands.length === 1) return this.children(node, scope);
        if (node.commands.length > MAX_PIPELINE) this.spend(Infinity);
        return node.commands.reduce<Call[]>(
          (stdin, stage) => this.visit(stage, subshell(scope, { stdin })),
          [...scope.stdin],
        );
      case 'Subshell':
        return this.visit(node.body, subshell(scope));
      case 'Redirected':
        return this.within(scope, this.redirect(node.redirects, scope), node.command);
      case 'If':
        return this.within(
          scope,
          { conditional: true },
          node.clause,
          node.then,
          ...node.elif,
          ...(node.else ? [node.else] : []),
        );
      case 'Case':
        return this.within(scope, { conditional: true }, ...this.possibleBranches(node, scope));
      case 'For':
      case 'Select': {
        const values = node.wordlist?.flatMap((word) => expand(word, this.expander(scope))) ?? scope.variables['@'];
        return (values ?? [unknown('$@')]).flatMap((value) => {
          scope.variables[node.name.value] = [value];
          return this.visit(node.body, scope);
        });
      }
      case 'Function':
        scope.functions[node.name.value] = node.body;
        return [];
      case 'CommandExpansion':
      case 'ProcessSubstitution':
      case 'ArithmeticCommandExpansion':
        this.expander(scope).substitute(node.script);
        return [];
      default:
        return this.children(node, scope);
    }
  }

  private children(node: SyntaxNode, scope: Scope): Call[] {
    const printing: Call[][] = [];
    forEachChild(node, (child) => printing.push(this.visit(child, scope)));
    return printing.flat();
  }

  /** Visits in the same shell, with settings that hold only meanwhile. */
  private within(scope: Scope, settings: Partial<Scope>, ...nodes: SyntaxNode[]): Call[] {
    const inner = { ...scope, ...settings };
    const printing = nodes.flatMap((node) => this.visit(node, inner));
    scope.cwd = inner.cwd;
    return printing;
  }

  /** After a `cd` that fails, the next statement runs where the shell already was. */
  private statement(node: SyntaxNode, scope: Scope): Call[] {
    const before = scope.cwd;
    const printing = this.visit(node, scope);
    const failed = scope.cwd && scope.cwd !== before && !scope.place && !this.disk.hasFolder(scope.cwd);
    if (failed && !(node.type === 'AndOr' && bailsOut(node))) enter(scope, before ? literal(before) : undefined);
    return printing;
  }

  private possibleBranches(node: Case, scope: Scope): SyntaxNode[] {
    const [subject = literal('')] = expand(node.word, this.expander(scope), { whole: true });
    if (!subject.known || node.items.some(({ terminator }) => terminator?.includes('&'))) return [...node.items];
    const possible = node.items.filter(({ pattern }) =>
      pattern.some((word) => word.parts || word.value === subject.text),
    );
    const certain = possible.findIndex(({ pattern }) => pattern.some((word) => word.value === subject.text));
    return certain < 0 ? possible : possible.slice(0, certain + 1);
  }

  private command(node: Command, scope: Scope): Call[] {
    const shell = this.expander(scope);
    const words: Word[] = node.name ? expand(node.name, shell) : [];
    for (const argument of node.args) {
      if (argument.type === 'Assignment') this.assign(argument, scope);
      else for (const word of expand(argument, shell)) words.push(word);
    }
    const settings = this.redirect(node.redirects, scope);
    const assignments = node.prefix.filter((item) => item.type === 'Assignment');
    const own = node.name && assignments.length > 0 ? subshell(scope, { conditional: false }) : scope;
    for (const assignment of assignments) this.assign(assignment, own);

    const inner = { ...own, ...settings };
    const printing = this.run(node.name || node.redirects.length === 0 ? words : [literal(':')], inner);
    scope.cwd = inner.cwd;
    return printing;
  }

  private redirect(redirects: readonly Redirection[], scope: Scope): Partial<Scope> {
    const { settings, openings } = streamsOf(redirects, scope, this.expander(scope));
    if (!scope.place) for (const opening of openings) this.calls.push(opening);
    return settings;
  }

  private assign({ name, value, append, index }: Assignment, scope: Scope): void {
    const shell = this.expander(scope);
    if (index) this.visit(index, scope);
    const isArray = value.type === 'ArrayValue';
    const words = isArray
      ? value.elements.flatMap((word) => expand(word, shell))
      : expand(value, shell, { whole: true });
    if (append && isArray) scope.variables[name] = [...(scope.variables[name] ?? []), ...words];
    else assign(scope, name, append || index ? [unknown(`$${name}`)] : words);
  }

  private run([name, ...words]: Word[], scope: Scope): Call[] {
    if (!name) return [];
    this.spend(words.length > MAX_WORDS ? Infinity : 1 + words.length / 10);
    const call = callIn(name, words, scope);
    this.calls.push(call);
    const body = scope.functions[name.text];
    if (body) call.isFunction = true;
    if (body && !this.running.has(body)) return this.callFunction(body, words, scope);

    applyBuiltin(call, scope);
    if (!scope.place) this.disk.note(call, scope.appends);
    const started = launches(call, this.disk).filter(({ script }) => !script || scope.level < MAX_SCRIPT_LEVEL);
    call.wraps = started.some(({ replaces }) => replaces);
    const printing = started.flatMap((launch) => {
      const { script = scope.script, place = scope.place, stdin = scope.stdin, sameShell } = launch;
      const changes = { parent: call, script, place, stdin, level: scope.level + (launch.script ? 1 : 0) };
      const inner = sameShell ? { ...scope, ...changes } : subshell(scope, { ...changes, conditional: false });
      if (launch.cwd) enter(inner, launch.cwd);
      for (const [key, value] of launch.variables ?? []) inner.variables[key] = [value];
      if (launch.arguments) setArguments(inner.variables, launch.arguments);
      this.depth++;
      const calls = typeof launch.run === 'string' ? this.read(launch.run, inner) : this.run(launch.run, inner);
      this.depth--;
      if (sameShell) scope.cwd = inner.cwd;
      return calls;
    });
    return call.wraps ? printing : [call];
  }

  private callFunction(body: SyntaxNode, words: Word[], scope: Scope): Call[] {
    const outer = scope.variables['@'] ?? [];
    setArguments(scope.variables, words);
    this.running.add(body);
    const printing = this.visit(body, scope);
    this.running.delete(body);
    setArguments(scope.variables, outer);
    return printing;
  }

  private expander(scope: Scope): Expander {
    return {
      variables: scope.variables,
      substitute: (script) => (script ? this.visit(script, subshell(scope, { outputs: [] })) : []),
      search: (node) => this.children(node, scope),
      spend: (characters) => this.spend(characters / CHARACTERS_PER_STEP),
    };
  }
}

function bailsOut({ commands }: AndOr): boolean {
  const last = commands.at(-1);
  return last?.type === 'Command' && /^(exit|return)$/.test(last.name?.value ?? '');
}
