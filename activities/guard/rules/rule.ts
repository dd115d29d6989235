import type { Call, Word } from '../reading/call.js';
import type { Line } from '../reading/line.js';

export interface Category {
  name: string;
  rules: Rule[];
  /** Its rules judge only the commands that no earlier rule has paused. */
  isFallback?: boolean;
}

export interface Rule {
  /** What the command would do, for the person who is asked. */
  reason: string;
  /**
   * A program and its leading subcommands, with options left out. `a|b` is either word, `*` within a word is any
   * text, and `**` is any number of words.
   */
  commands: string[];
  /** The arguments, joined by spaces, must match `with` and must not match `unless`. */
  with?: RegExp;
  unless?: RegExp;
  /** Decides on a command that matches the rule: what it would touch, or undefined if it is harmless. */
  assess?(call: Call, line: Line): Effect | undefined | Promise<Effect | undefined>;
  /** Examples, which the tests run in a small repository of the user's. */
  pauses: string[];
  passes: string[];
}

export interface Effect {
  scope: string;
  /** Added to the rule's reason, in brackets. */
  detail?: string;
  /** For a program that the guard does not know: whether to assume that it needs the user's credentials. */
  probablySignsIn?: boolean;
  /** Whether it must leave the sandbox. By default: whether the program signs in as the user. */
  outside?: boolean;
  /** Words that an allow pattern must spell out to cover it. */
  named?: Word[];
}
