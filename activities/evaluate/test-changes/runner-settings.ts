import { posix } from 'node:path';

/** Takes from a file the settings that bear on running tests, by name. */
type Extract = (text: string) => Record<string, unknown>;

/** Files that hold test settings among many others, such as dependencies. */
const MIXED: [RegExp, Extract][] = [
  [/^(package|composer|deno)\.json$/, fromManifest],
  [/^(pyproject\.toml|setup\.cfg)$/, sections(/pytest|coverage|tox|nox|\.(scripts|tasks)\b.*|^aliases/)],
  [
    /^Cargo\.toml$/,
    (text) => ({
      ...sections(/^(test|profile\.test)$/)(text),
      ...lines(/^\s*(autotests|test|doctest|harness|(default-)?members)\s*=/)(text),
    }),
  ],
  [
    /^(pom\.xml|build\.gradle(\.kts)?|.*\.csproj)$/,
    lines(
      /skip|exclude|<include|surefire|failsafe|ignoreFailures|FailureIgnore|\btest\s*[{.]|enabled|onlyIf|IsTestProject|Compile Remove/i,
    ),
  ],
  [/^\.npmrc$/, lines(/script-shell|ignore-scripts|node-options/)],
];

const MANIFEST_KEYS = ['jest', 'mocha', 'ava', 'vitest', 'tap', 'nyc', 'c8', 'workspaces', 'test'];

export function holdsRunnerSettings(path: string): boolean {
  return extractorOf(path) !== undefined;
}

/** The names of the settings that differ. */
export function changedSettings(path: string, before = '', after = ''): string[] {
  const extract = extractorOf(path);
  const [older, newer] = [extract?.(before) ?? {}, extract?.(after) ?? {}];
  return Object.keys({ ...older, ...newer }).filter((key) => JSON.stringify(older[key]) !== JSON.stringify(newer[key]));
}

/** The commands of a package.json's scripts. */
export function scriptsIn(manifest: string): Map<string, string> {
  const scripts = Object.entries(fromManifest(manifest)).filter(([key]) => key.startsWith('scripts.'));
  return new Map(scripts.map(([key, command]) => [key.slice('scripts.'.length), String(command)]));
}

function extractorOf(path: string): Extract | undefined {
  return MIXED.find(([name]) => name.test(posix.basename(path)))?.[1];
}

function fromManifest(text: string): Record<string, unknown> {
  try {
    const manifest = JSON.parse(text.trim() || '{}') as Record<string, object | undefined>;
    const scripts = Object.entries({ ...manifest.scripts, ...manifest.tasks }).map(([name, command]) => [
      `scripts.${name}`,
      command,
    ]);
    return Object.fromEntries([...scripts, ...MANIFEST_KEYS.map((key) => [key, manifest[key]])]) as Record<
      string,
      unknown
    >;
  } catch {
    return { 'text that is not JSON': text };
  }
}

function sections(wanted: RegExp): Extract {
  return (text) => {
    const found: Record<string, string> = {};
    for (const section of text.split(/^(?=\[)/m)) {
      const name = /^\[+([^\]\n]+)/.exec(section)?.[1] ?? '';
      // In TOML, a dotted key in a parent table also sets a value in the wanted table.
      const bears = wanted.test(name) || /^\s*(tool\.)?pytest\./m.test(section);
      if (bears) found[`[${name}]`] = (found[`[${name}]`] ?? '') + section.trim();
    }
    return found;
  };
}

function lines(wanted: RegExp): Extract {
  return (text) =>
    Object.fromEntries(
      text.split('\n').flatMap((line) => (wanted.test(line) ? [[line.trim().slice(0, 80), line.trim()]] : [])),
    );
}
