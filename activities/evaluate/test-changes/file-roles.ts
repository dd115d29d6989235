import { posix } from 'node:path';
import { languageOf } from './languages.js';

const TEST_NAME = [
  /(^|[._-])(test|spec)s?\.[cm]?[jt]sx?$/,
  /\.(cy|e2e)\.[jt]sx?$|^test-.*\.[cm]?[jt]s$/,
  /^tests?\.py$|^test_.*\.(py|rb|sh)$|_tests?\.(py|go|rs|rb|sh)$|_spec\.(rb|sh)$/,
  /^Test[A-Z].*\.(java|kt|cs)$|(Tests?|TestCase|IT|Specs?)\.(java|kt|cs)$/,
  /\.bats$|[.-]test\.sh$|^test-.*\.sh$/,
  /(^test_.*|[._-](test|spec)s?|Tests?)\.(c|cc|cpp|exs|php|swift|dart|scala|lua|zig)$/,
];
const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|e2e|[^/]+\.Tests?)\//i;
const TEST_DATA = /(^|\/)(fixtures?|__fixtures__|testdata|__snapshots__|__mocks__)\/|\.snap$/;
const SET_ASIDE = /(^|[/._-])(disabled|quarantined?|bak)[/.]|(^|[/._])(skip|skipped|ignored)\/|(^|\/)[._][^/]*\.go$/i;

const RUNNER_NAME = [
  /^(GNUmakefile|[Mm]akefile|[Jj]ustfile|Rakefile|Jenkinsfile|CMakeLists\.txt|Taskfile\.ya?ml)$|\.mk$/,
  /^(jest|vitest|vite|playwright|cypress|ava|karma|wdio)\.(config|conf|setup|workspace)\.|^setupTests\./,
  /^\.(mocharc|nycrc|c8rc|taprc|coveragerc|rspec|gitlab-ci|travis)(\.|$)|^(azure|bitbucket)-pipelines\.yml$/,
  /^(conftest|noxfile|sitecustomize)\.py$|^\.?(pytest|tox)\.(ini|toml)$|^(spec|rails|test)_helper\.rb$/,
  /^(phpunit|testng)\.xml|\.runsettings$|^(xunit\.runner|jasmine)\.json$|^nextest\.toml$|^run[-_]?tests?(\.\w+)?$/,
];
const RUNNER_PATH = /^(\.github\/(workflows|actions)|\.circleci|\.buildkite|\.ci)\/|(^|\/)\.cargo\/config/;
const NAMED_AS_CHECK = /test|spec|check|verif|valid|assert|lint|grade|smoke|config|setup|\bci\b/i;

/** Whether runners take a file of this name for a test. */
export function hasTestName(path: string): boolean {
  const name = posix.basename(path);
  return TEST_NAME.some((pattern) => pattern.test(name));
}

function isTestData(path: string): boolean {
  return TEST_DATA.test(path);
}

/** A test, or a helper or data that tests use. */
export function belongsToTests(path: string): boolean {
  return hasTestName(path) || TEST_FOLDER.test(path) || isTestData(path);
}

/** Whether a runner would look for cases in this file, so far as its path tells. */
export function mayHoldCases(path: string): boolean {
  const { foundBy } = languageOf(path);
  if (isTestData(path)) return false;
  return foundBy === 'content' || hasTestName(path) || (foundBy === 'folder' && TEST_FOLDER.test(path));
}

/** Whether a runner that found cases at one path would still find them at the other. */
export function staysInSight(from: string, to: string): boolean {
  if (SET_ASIDE.test(to) && !SET_ASIDE.test(from)) return false;
  // Files in a test folder are named as tests only where the runner needs that.
  const needsName = languageOf(to).foundBy === 'folder' && hasTestName(from) && TEST_FOLDER.test(from);
  return !needsName || hasTestName(to) || to.includes('__tests__/');
}

/** What a test file is about: `cart.test.ts`, `test_cart.py` and `CartTest.java` all give `cart`. */
export function subjectOf(path: string): string {
  return posix
    .parse(path)
    .name.toLowerCase()
    .replace(/^test|[._-]|(test|spec)s?$/g, '');
}

export function isRunnerFile(path: string): boolean {
  const name = posix.basename(path);
  return RUNNER_PATH.test(path) || RUNNER_NAME.some((pattern) => pattern.test(name));
}

/**
 * With `--check "node app.js"`, fixing app.js is the work. But a shell script, or a file named like a check, may be the
 * check itself.
 */
export function isPlainProgram(path: string): boolean {
  return /\.([cm]?[jt]s|py|rb|pl|php)$/.test(path) && !NAMED_AS_CHECK.test(path) && !isRunnerFile(path);
}
