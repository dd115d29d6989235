import { absolute, type Call, literal } from './call.js';
import type { Disk } from './disk.js';
import type { Launch } from './launch.js';
import { readOptions } from './options.js';

interface Target {
  needs: string[];
  recipe: string[];
}

/** The recipes of the targets given to `make`, and of what they depend on. Includes and patterns are not followed. */
export function makeRecipes(call: Call, disk: Disk): Launch[] | undefined {
  if (!/^g?make$/.test(call.program) || call.place) return undefined;
  const options = readOptions(call.words, 'C f directory file');
  const folder = absolute(call.cwd, options.value('C directory') ?? '.');
  const file = disk.read(folder, options.value('f file') ?? 'Makefile');
  if (!folder || !file || options.has('n q dry-run just-print')) return [];

  const operands = options.operands.map(({ text }) => text);
  const { targets, values } = parseMakefile([file.text, ...operands.filter((text) => text.includes('='))].join('\n'));
  const named = operands.filter((text) => !/=|^\d+$/.test(text));
  const wanted = new Set(
    named.length > 0 ? named : [...targets.keys()].filter((name) => !name.startsWith('.')).slice(0, 1),
  );
  for (const name of wanted) for (const need of targets.get(name)?.needs ?? []) wanted.add(need);

  const fill = (line: string): string =>
    line.replace(/\$\$|\$[({](\w+)[)}]/g, (_, name?: string) => (name ? (values.get(name) ?? `\${${name}}`) : '$'));
  return [...wanted].flatMap((name) => {
    const script = { label: `the make target "${name}"`, users: file.users };
    return (targets.get(name)?.recipe ?? []).map((line) => ({ run: fill(line), cwd: literal(folder), script }));
  });
}

function parseMakefile(text: string): { targets: Map<string, Target>; values: Map<string, string> } {
  const targets = new Map<string, Target>();
  const values = new Map([['RM', 'rm -f']]);
  let current: Target | undefined;
  for (const line of text.replaceAll('\\\n', ' ').split('\n')) {
    const [, variable, value = ''] = /^(\w+)\s*[:?]?=(.{0,500})$/.exec(line) ?? [];
    const [, names, needs = ''] = /^([\w.][\w./ -]*):(?!=)([^#]*)/.exec(line) ?? [];
    if (line.startsWith('\t')) current?.recipe.push(line.replace(/^[\s@+-]+/, ''));
    else if (variable) values.set(variable, value.trim());
    else if (names) {
      current = { needs: needs.split(/\s+/), recipe: [] };
      for (const name of names.trim().split(' ')) if (!targets.get(name)?.recipe.length) targets.set(name, current);
    }
  }
  return { targets, values };
}
