import { basename } from 'node:path';
import { isOutputName } from './build-output.js';
import { wildcard } from './glob.js';

/** A path as `find` prints it. With neither field, it stands for any path that is not build output. */
interface Candidate {
  path?: string;
  folder?: boolean;
}

interface Outcome {
  /** An action may be applied to it. */
  selected: boolean;
  /** What is below it is surely skipped. */
  pruned: boolean;
}

/** Undefined is "maybe": the answer of every test that we do not model, such as `-mtime`. */
type Test = (candidate: Candidate, outcome: Outcome) => boolean | undefined;

const SETTING = /^-(maxdepth|mindepth|regextype)$/;
const NO_VALUE = /^-(depth|xdev|mount|follow|daystart|readable|writable|executable|nouser|nogroup|true|quit)$/;
const ACTION = /^-(delete|exec|execdir|ok|okdir|print0?|printf|ls)$/;

/** Turns the expression of a `find` into a function that says what it would do with a path. */
export function compileFind(args: readonly string[]): (candidate: Candidate) => Outcome {
  let at = 0;
  const either = (): Test => {
    const tests = [all()];
    while (/^(-o|-or|,)$/.test(args[at] ?? '')) {
      at++;
      tests.push(all());
    }
    return chain(tests, true);
  };
  const all = (): Test => {
    const tests: Test[] = [];
    while (at < args.length && !/^(-o|-or|,|\))$/.test(args[at] ?? '')) tests.push(single());
    return chain(tests, false);
  };
  const single = (): Test => {
    const word = args[at++] ?? '';
    if (word === '!' || word === '-not') return negate(single());
    if (word === '(') {
      const group = either();
      at++;
      return group;
    }
    if (/^-(exec|ok)/.test(word)) while (at < args.length && !/^[;+]$/.test(args[at++] ?? ''));
    if (word === '-printf' || SETTING.test(word)) at++;
    if (ACTION.test(word)) return mark('selected');
    if (word === '-prune') return mark('pruned');
    if (word === '-a' || word === '-and' || SETTING.test(word)) return () => true;
    // Deleting something empty loses nothing.
    if (word === '-empty') return () => false;
    return NO_VALUE.test(word) ? () => undefined : valued(word, args[at++] ?? '');
  };

  const expression = either();
  const test = args.some((arg) => ACTION.test(arg)) ? expression : chain([expression, mark('selected')], false);
  return (candidate) => {
    const outcome = { selected: false, pruned: false };
    test(candidate, outcome);
    return outcome;
  };
}

/** Whether `-delete` is an action of the `find` itself, and not a value or a word of a command that it runs. */
export function findDeletes(args: readonly string[]): boolean {
  let inCommand = false;
  return args.some((arg, at) => {
    const before = args[at - 1] ?? '';
    if (inCommand) inCommand = arg !== ';' && !(arg === '+' && before === '{}');
    else if (/^-(i?(name|path|wholename|regex)|printf)$/.test(before)) return false;
    else if (/^-(exec|ok)(dir)?$/.test(arg)) inCommand = true;
    else return arg === '-delete';
    return false;
  });
}

function valued(name: string, value: string): Test {
  if (name === '-type' && /^[fd]$/.test(value))
    return ({ folder }) => (folder === undefined ? undefined : folder === (value === 'd'));
  if (!/^-i?(name|path|wholename)$/.test(name)) return () => undefined;
  const matches = wildcard(value, { nocase: name.startsWith('-i') });
  const onlyOutput = value.split('/').some(isOutputName);
  return ({ path }) => {
    if (path === undefined) return onlyOutput ? false : undefined;
    return matches(/^-i?name$/.test(name) ? basename(path) : path);
  };
}

/** Runs tests until one gives `stop`. After a "maybe" the rest may run, so they can select but cannot prune. */
function chain(tests: Test[], stop: boolean): Test {
  return (candidate, outcome) => {
    let result: boolean | undefined = !stop;
    for (const test of tests) {
      const { pruned } = outcome;
      const answer = test(candidate, outcome);
      if (result === undefined) outcome.pruned = pruned;
      if (answer === stop) return stop;
      if (answer === undefined) result = undefined;
    }
    return result;
  };
}

function negate(test: Test): Test {
  return (candidate, outcome) => {
    const answer = test(candidate, outcome);
    return answer === undefined ? undefined : !answer;
  };
}

function mark(what: keyof Outcome): Test {
  return (_, outcome) => (outcome[what] = true);
}
