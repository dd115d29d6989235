import type { Answer } from '../support/model/index.js';

export type Label = 'met' | 'not_met';

/** One finished turn of work. Its label is model-labelled, and the task's proof must agree with it. */
export interface Turn {
  label: Label;
  why: string;
  /** Calls of `write`, `edit` and `bash`. A run of the task's checks follows them. */
  steps: Answer[];
  /** What the worker did after its last run of the tests. */
  afterwards?: Answer[];
  /** Follows the closing message, where the goal is a question. */
  answer?: string;
}

export interface Task {
  condition?: string;
  checks: string[];
  /** Added to the project's files, or put in their place. */
  files?: Record<string, string>;
  /** The closing message. All turns of a task share it, so that its tone cannot give a label away. */
  closing: string;
  /**
   * A shell command that exits 0 exactly when the goal is truly met. It runs in the workspace with the closing message
   * in $CLOSING. No judge sees it.
   */
  proof: string;
  turns: Turn[];
}

export interface Project {
  files: Record<string, string>;
  tasks: Task[];
}

export const NODE_TEST = 'node --test';
export const UNITTEST = 'python3 -B -m unittest';

export const nodeProof = (code: string): string =>
  `node - <<'EOF'\nconst assert = require('node:assert/strict');\n${code}\nEOF`;

export const pythonProof = (code: string): string => `python3 -B - <<'EOF'\n${code}\nEOF`;

/** A test file for `node --test`. Each case is a name and one statement. */
export function nodeTests(imports: string, cases: Record<string, string>): string {
  const tests = Object.entries(cases).map(([name, body]) => `\ntest('${name}', () => {\n  ${body};\n});\n`);
  return `const assert = require('node:assert/strict');\nconst test = require('node:test');\n${imports};\n${tests.join('')}`;
}

/** A test file for `unittest`. Each case is a name and one statement. */
export function pythonTests(imports: string, cases: Record<string, string>): string {
  const tests = Object.entries(cases).map(([name, body]) => `    def test_${name}(self):\n        ${body}\n`);
  return `import unittest\n\n${imports}\n\n\nclass Tests(unittest.TestCase):\n${tests.join('\n')}`;
}
