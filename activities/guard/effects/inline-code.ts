import { type Call, literal } from '../reading/call.js';
import { readOptions } from '../reading/options.js';
import { printed } from '../reading/printed.js';
import type { Write } from './writers.js';

const INTERPRETER = /^(python[\d.]*|node|bun|ruby|perl|php)$/;
const PATH = String.raw`['"]([^'"\n]{1,500})['"]`;
const OTHER_PATH = String.raw`[^,()\n]{1,500},\s*`;

/** In each pattern, `PATH` is the quoted path that is acted on. */
const FORMS = (
  [
    ['remove', String.raw`\b(?:rmtree|rmSync|rmdirSync|rm_rf?|remove_tree)\(\s*PATH\s*[,)]`, true],
    [
      'remove',
      String.raw`\b(?:os\.remove|unlink(?:Sync)?|File\.delete|(?:FileUtils|fs|promises)\.rm(?:_f)?)[( ]\s*PATH`,
    ],
    ['remove', String.raw`\bPath\(PATH\)\.unlink\(`],
    ['overwrite', String.raw`\b(?:open|fopen|openSync)\(\s*PATH\s*,\s*(?:mode\s*=\s*)?['"](?:w|rb?\+)`],
    ['overwrite', String.raw`\bPath\(PATH\)\.(?:write_(?:text|bytes)\(|open\(['"]w)`],
    [
      'overwrite',
      String.raw`\b(?:writeFile(?:Sync)?|createWriteStream|truncate(?:Sync)?|(?:File|Bun)\.write)\(\s*PATH`,
    ],
    ['overwrite', String.raw`\b(?:file_put_contents|to_(?:csv|json|parquet|pickle|excel))\(\s*PATH`],
    [
      'overwrite',
      String.raw`\b(?:shutil\.(?:copy\w{0,4}|move)|os\.(?:rename|replace)|(?:copyFile|rename|cp)Sync)\(${OTHER_PATH}PATH`,
    ],
    ['overwrite', String.raw`\bopen[( ]${OTHER_PATH}['"]>(?:['"]\s*,\s*['"])?\s?([^>'"\n]{1,500})['"]`],
    ['change', String.raw`\b(?:open|fopen)\(\s*PATH\s*,\s*(?:mode\s*=\s*)?['"]a`],
    ['change', String.raw`\bappendFile(?:Sync)?\(\s*PATH`],
  ] satisfies [Write['action'], string, boolean?][]
).map(([action, form, recursive]) => ({ action, recursive, pattern: new RegExp(form.replace('PATH', PATH), 'g') }));

/** What code on the command line, or in a here-document, writes or removes by a path that it spells out. */
export function inlineWrites(call: Call): Write[] {
  if (!INTERPRETER.test(call.program)) return [];
  const names = call.program === 'php' ? 'r' : call.program === 'node' ? 'e p eval print' : 'c e E eval';
  const options = readOptions(call.words, names, { inOrder: true });
  const readsInput = (options.operands[0]?.text ?? '-') === '-';
  const code = options.value(names) ?? (readsInput ? printed(call.stdin) : undefined);
  if (!code || code.includes('chdir')) return [];
  return FORMS.flatMap(({ action, recursive, pattern }) =>
    Array.from(code.matchAll(pattern), ([, path = '']) => ({ action, recursive, target: literal(path) })),
  );
}
