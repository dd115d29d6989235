import { findDeletes } from '../effects/find-expression.js';
import { ON_A_HOST } from '../effects/hosts.js';
import { assessWrites } from '../effects/overwriting.js';
import { assessInlineRemoval, assessRemoval, assessRm } from '../effects/removal.js';
import { unknown } from '../reading/call.js';
import { readOptions } from '../reading/options.js';
import { gitDeletion } from './git-deletion.js';
import type { Category } from './rule.js';

export const deletion: Category = {
  name: 'Deletion',
  rules: [
    {
      reason: 'Delete files',
      commands: ['rm|grm'],
      assess: assessRm,
      pauses: [
        'rm -rf src',
        'rm db.sqlite3',
        'rm -f notes.txt data/app.db',
        'rm src -r',
        '/bin/rm --recursive --force .git',
        'rm -f src/*',
        'rm -rf ~/Documents',
        'rm ~/.ssh/id_rsa',
        'rm -rf "$UNKNOWN"',
        'rm -rf -- src --help',
        'ls | xargs rm -rf',
        'fd -e ts -x rm',
        "ssh web 'rm -rf ~'",
        "ssh web 'rm -rf ~/app'",
        'ssh web rm -rf node_modules/../data',
        'docker run -v data:/data alpine rm -rf /data/db',
        'docker compose run web rm -rf /data/db',
        "find . -name '*.ts' -exec rm {} +",
      ],
      passes: [
        'rm notes.txt',
        'rm -rf node_modules dist build',
        'rm -rf made-by-goal',
        'rm -rf missing',
        'rm -f *.log',
        'rm -rf /tmp/scratch',
        'd=$(mktemp -d); rm -rf "$d"',
        'find . -name __pycache__ | xargs rm -rf',
        'fd -I -e pyc -X rm',
        'fd -I __pycache__ | xargs rm -rf',
        'docker run --rm alpine rm -rf /var/cache/apk',
      ],
    },
    {
      reason: 'Delete files',
      commands: ['rimraf|del-cli|srm|wipe'],
      assess: (call, line) =>
        assessRemoval(
          readOptions(call.words).operands.map((word) => ({ ...word, glob: true })),
          call,
          line,
        ),
      pauses: ['npx rimraf src', "rimraf 'src/*.ts'"],
      passes: ['npx rimraf dist'],
    },
    {
      reason: 'Delete files',
      commands: ['python|python3|node|bun|ruby|perl'],
      assess: assessInlineRemoval,
      pauses: [`python3 -c "import shutil; shutil.rmtree('src')"`, `node -e "fs.rmSync('src', { recursive: true })"`],
      passes: [`node -e "fs.rmSync('dist', { recursive: true })"`, `python3 -c "print('rm -rf src')"`],
    },
    {
      reason: 'Delete the files that a search finds',
      commands: ['find'],
      assess: (call, line) =>
        findDeletes(call.args)
          ? assessRemoval([{ ...unknown('$found', [call]), each: true }], call, line, { recursive: false })
          : undefined,
      pauses: [
        'find . -delete',
        "find src -type f -name '*.ts' -delete",
        'find ~ -mtime +7 -delete',
        'find src -exec echo {} + -delete',
      ],
      passes: [
        "find . -name '*.pyc' -delete",
        'find . -type d -empty -delete',
        "find . -name '*.none' -delete",
        'find src -exec echo -delete {} \\;',
        'find src ! -name -delete',
      ],
    },
    {
      reason: 'Destroy the contents of files',
      commands: ['shred'],
      assess: (call, line) => assessRemoval(readOptions(call.words, 'n s').operands, call, line),
      pauses: ['shred -u notes.txt'],
      passes: ['shred made-by-goal/file'],
    },
    {
      reason: 'Mirror a folder, deleting what the source lacks',
      commands: ['rsync'],
      with: /--del/,
      unless: /(^| )-[a-z]{0,8}n[a-z]{0,8}( |$)/,
      assess: (call, line) => {
        const target = readOptions(call.words, 'e exclude include filter').operands.slice(-1);
        const text = target[0]?.text ?? '';
        return ON_A_HOST.test(text) ? { scope: text, outside: true } : assessRemoval(target, call, line);
      },
      pauses: ['rsync -a --delete empty/ src/', 'rsync -az --delete dist/ web:/srv/www'],
      passes: ['rsync -a --delete src/ dist/', 'rsync -an --delete empty/ src/'],
    },
    ...gitDeletion,
    {
      reason: 'Overwrite or remove files',
      commands: ['*'],
      assess: assessWrites,
      pauses: [': > data/app.db', 'cp notes.txt db.sqlite3', 'sed -i 1d data/labels.csv', 'mv data /tmp'],
      passes: ['echo x > notes.txt', 'echo x >> data/labels.csv', 'mv db.sqlite3 old.sqlite3', ': > debug.log'],
    },
  ],
};
