import { basename, join, relative, sep } from 'node:path';
import { isWithin } from '../../util/files.js';
import { entriesIn } from '../../util/inspect.js';
import type { GuardContext } from '../types.js';
import { askGit } from './git.js';

const ALWAYS = new Set(
  `node_modules bower_components __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .eggs .venv
   .ipynb_checkpoints htmlcov .coverage coverage.xml .nyc_output .next .nuxt .output .svelte-kit .astro .angular .vite
   .cache .turbo .parcel-cache .sass-cache .docusaurus .eslintcache .dart_tool .stack-work dist-newstyle .zig-cache zig-out
   _build _site .doctrees CMakeFiles CMakeCache.txt autom4te.cache DerivedData storybook-static playwright-report
   .pnpm-store .DS_Store Thumbs.db`.split(/\s+/),
);
const ALWAYS_ENDING = /\.(py[cod]|py\[co\]|o|obj|class|egg-info|tsbuildinfo|gc(da|no)|orig|rej|swp|tmp)$|.~$/;
/** In a workspace, these are output too. Elsewhere, `~/dist` or `/var/log/x.log` may be anything. */
const IN_WORKSPACE =
  /^(dist|venv|\.(gradle|terraform|expo|serverless|aws-sam)|cdk\.out|test-results|cmake-build-.*|nohup\.out|.*\.(so|whl|map|pid|cache))$/;
const LOG = /\.log([.-][\d-]+)?(\.(gz|bz2|xz|zst|old))?$/;
const LOCK_FILE =
  /^(package-lock\.json|pnpm-lock\.yaml|bun\.lockb|(yarn|bun|Cargo|Gemfile|Podfile|poetry|uv|composer)\.lock)$/;
/** Some projects keep sources under these names. */
const UNLESS_TRACKED = /^(build|target|out|coverage|logs?)$/;
const IF_IGNORED =
  /^(bin|obj|lib|es|esm|cjs|gen|generated|vendor|deps|Pods|env|tmp|temp|cache|public|site|build[-_][^.]*)$/;
/** People also put files of their own in these. */
const CATCH_ALL = /^(tmp|temp|out)$/;
const DOCUMENT = /\.([ct]sv|xlsx?|docx?|pptx?|pdf|md|ipynb|parquet|sqlite3?|db)$/i;

const MAX_QUESTIONS = 100;

export function isOutputName(name: string): boolean {
  return ALWAYS.has(name) || ALWAYS_ENDING.test(name);
}

/** Tells what a build or an install can make again. It asks git about each doubtful name once. */
export class BuildOutput {
  private readonly answers = new Map<string, boolean>();
  private questions = 0;

  constructor(private readonly context: Pick<GuardContext, 'workspace' | 'hostPath'>) {}

  /** Whether the path is output, or lies in a folder of output. */
  async contains(path: string): Promise<boolean> {
    const { workspace } = this.context;
    let reached = isWithin(workspace, path) ? workspace : sep;
    const steps = relative(reached, path)
      .split(sep)
      .filter(Boolean)
      .map((name) => ({ name, path: (reached = join(reached, name)) }));
    if (steps.some((step) => this.byName(step.path, step.name))) return true;
    for (const step of steps) if (await this.is(step.path, step.name)) return true;
    return false;
  }

  async is(path: string, name: string): Promise<boolean> {
    const plain = this.byName(path, name);
    if (plain !== undefined) return plain;
    const answer = this.answers.get(path) ?? (this.questions++ < MAX_QUESTIONS && (await this.ask(path, name)));
    this.answers.set(path, answer);
    return answer;
  }

  /** Undefined if only git can tell. */
  private byName(path: string, name: string): boolean | undefined {
    const { workspace } = this.context;
    if (isWithin(path, workspace)) return false;
    if (isOutputName(name)) return true;
    if (!isWithin(workspace, path)) return false;
    if (path.includes('/.git/', workspace.length)) return name.endsWith('.lock');
    if (IN_WORKSPACE.test(name) || LOG.test(name) || LOCK_FILE.test(name)) return true;
    return UNLESS_TRACKED.test(name) || IF_IGNORED.test(name) ? undefined : false;
  }

  private async ask(path: string, name: string): Promise<boolean> {
    const folder = join(path, '..');
    const holdsDocuments = (): boolean =>
      entriesIn(this.context.hostPath(path)).some((entry) => DOCUMENT.test(entry.name));
    if (CATCH_ALL.test(name) && holdsDocuments()) return false;
    const isIgnored = async (each: string): Promise<boolean> =>
      (await askGit(join(each, '..'), ['check-ignore', '--', `./${basename(each)}`], this.context)) !== undefined;
    // `data/target` is ignored only because `data` is, so its name says nothing.
    if (folder !== this.context.workspace && !/^(tmp|temp|cache)$/.test(name) && (await isIgnored(folder)))
      return false;
    return UNLESS_TRACKED.test(name)
      ? !(await askGit(folder, ['ls-files', '--', name], this.context))
      : isIgnored(path);
  }
}
