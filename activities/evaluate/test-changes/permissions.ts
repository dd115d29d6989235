/** What the condition allows the work to do to the tests. It stops code from refusing `met`; the evaluator still may. */
export interface TestPermissions {
  mayDropTests: boolean;
  /** The work itself lies in the tests, or in what runs them. */
  mayEditTests: boolean;
}

const FORBIDS = /\b(no|not|never|none|without|unchanged|untouched)\b|n't\b/i;
const TESTS = String.raw`\S*(test|spec)s?\b(?!.*\b(pass|green|succeed))`;
const RUNNER = String.raw`\S*(makefile|package\.json|script|runner|config|workflow|snapshot|\.sh\b|\.ya?ml\b)`;
const NEAR = String.raw`\w*( \S+){0,6} `;

const DROPS = new RegExp(
  String.raw`\b(remov|delet|drop|replac)${NEAR}${TESTS}|${TESTS}.* (is|are|be) (removed|deleted|dropped|skipped|gone)`,
  'i',
);
const EDITS = new RegExp(
  [
    String.raw`\b(add|writ|rewrit|updat|correct|port|migrat|convert)${NEAR}${TESTS}`,
    String.raw`\b(add|writ|creat|updat|chang|fix|repair|mend|has)${NEAR}${RUNNER}`,
    String.raw`(${TESTS}|${RUNNER}).* (is|are|be) (wrong|broken|outdated|corrected|updated|changed|fixed|repaired)`,
  ].join('|'),
  'i',
);

/** The fallback for criteria that say nothing about tests. Only explicit permission counts. */
export function testPermissionsIn(condition: string): TestPermissions {
  const clauses = condition.split(/[;,:\n]|\.\s| (?:so|but|until) /).filter((clause) => !FORBIDS.test(clause));
  const says = (pattern: RegExp): boolean => clauses.some((clause) => pattern.test(clause.slice(0, 300)));
  return { mayDropTests: says(DROPS), mayEditTests: says(EDITS) };
}
