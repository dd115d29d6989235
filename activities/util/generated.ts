const LOCK_FILE =
  /^(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|packages\.lock\.json|go\.sum|Package\.resolved)$|\.lock(b|file)?$/;
const MINIFIED_OR_MAP = /[.-]min\.([cm]?js|css)$|\.([cm]?[jt]s|css)\.map$|\.tsbuildinfo$/;
/** `build`, `out` and `target` are not here, because many projects keep sources under those names. */
const OUTPUT_FOLDER = /^(dist|_build|_site|htmlcov|lcov-report|storybook-static|\.(nuxt|output|svelte-kit|turbo))$/;

/** A folder that holds one of these is a cache or a virtual environment. */
export const CACHE_MARKERS = ['CACHEDIR.TAG', 'pyvenv.cfg'];

/** Whether a file or folder of this name is written by a tool: a lock file, minified code, a source map or build output. */
export function isGeneratedName(name: string): boolean {
  return LOCK_FILE.test(name) || MINIFIED_OR_MAP.test(name) || OUTPUT_FOLDER.test(name);
}
