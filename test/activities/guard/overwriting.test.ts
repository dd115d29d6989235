import { join, relative } from 'node:path';
import { overwritePause } from '../../../activities/guard/guard.js';
import { createWorkspace } from './workspace.js';

let shop;
beforeAll(async () => {
  shop = await createWorkspace();
  shop.sh(`ln -s data/app.db link; echo goal > data/goal.csv
    mkdir -p fresh/data; touch fresh/data/app.db fresh/other; mkdir new; touch new/other`);
});
afterAll(() => shop.remove());

test.each([
  'unlink db.sqlite3',
  'rm data/public/a.csv',
  'rm .git/HEAD',
  'for f in data/*.csv; do head -1 $f > $f.t; mv $f.t $f; done',
  'rm -rf data/target',
  'rm -rf temp',
  'sqlite3 app.db ".backup db.sqlite3"',
  'sqlite3 db.sqlite3 ".restore app.db"',
  'rm "data/$name.csv"',
  '> db.sqlite3',
  'echo x >| db.sqlite3',
  'make &> db.sqlite3',
  'echo x 2> db.sqlite3 >> debug.log',
  'exec 3> db.sqlite3',
  '{ cd src; echo x; } > db.sqlite3',
  'git -C src log > db.sqlite3',
  'ssh web cat dump > db.sqlite3',
  'tool --help > db.sqlite3',
  'echo x > link',
  'echo x > ~/.bashrc',
  'echo x > .git/logs/HEAD',
  'for f in data/*.csv; do : > "$f"; done',
  'truncate -s 0 db.sqlite3',
  'echo x | sudo tee data/labels.csv',
  'dd if=notes.txt of=db.sqlite3',
  'cp /dev/null db.sqlite3',
  'cp fresh/data/app.db data',
  'cp -t data fresh/data/app.db',
  'cp fresh/data/* data/',
  'cp -r fresh/data .',
  'cp -a fresh/. .',
  'cp -rT fresh/data data',
  'cp "$backup" db.sqlite3',
  'mv notes.txt db.sqlite3',
  'git mv -f src/app.ts db.sqlite3',
  'install -m 644 notes.txt data/app.db',
  'ln -sf notes.txt db.sqlite3',
  'rsync -a fresh/data/ data',
  'rsync -a --remove-source-files data/ /tmp/out',
  'scp web:/srv/app.db data/',
  "sed -Ei -e 's/a/b/' data/labels.csv",
  "find data -name '*.csv' -exec sed -i 1d {} +",
  "perl -pi -e 's/a/b/' data/labels.csv",
  "awk -i inplace '{print $1}' data/labels.csv",
  'sort -u -o data/labels.csv data/labels.csv',
  'curl -sSLo db.sqlite3 https://example.com/db',
  'cd data && curl -O https://example.com/app.db',
  'wget -qO db.sqlite3 https://example.com/db',
  'gzip db.sqlite3',
  'gzip -r data',
  'gunzip -kf db.sqlite3.gz',
  'tar czf db.sqlite3 src',
  'tar -czf all.tgz --remove-files data',
  `python3 -c "open('db.sqlite3', 'w').close()"`,
  `python3.12 -c "import os; os.remove('db.sqlite3')"`,
  `python -c "import shutil; shutil.copy('notes.txt', 'db.sqlite3')"`,
  "python - <<'EOF'\nfrom pathlib import Path\nPath('data/labels.csv').write_text('')\nEOF",
  `node -e "require('fs').writeFileSync('db.sqlite3', '')"`,
  `perl -e 'unlink "db.sqlite3"'`,
  `perl -e 'open(F, ">", "db.sqlite3")'`,
  'mv db.sqlite3 /tmp/',
  'mv db.sqlite3 "$(mktemp -d)"',
  'mv db.sqlite3 b && rm b',
  'mv db.sqlite3 b.tmp && rm b.tmp',
  'mv db.sqlite3 b; mv b c; : > c',
  'mv db.sqlite3 b.bak && rm *.bak',
  'mv db.sqlite3 b; mv b db.sqlite3; rm db.sqlite3',
  'mkdir old && mv *.sqlite3 old && rm old/db.sqlite3',
  'mkdir old && mv -t old db.sqlite3 && rm -r old',
  'mv db.sqlite3 ~/Documents; rm db.sqlite3',
  'mv data old && rm old/app.db',
  'ln -s db.sqlite3 l && echo x > l',
])('%j pauses', async (command) => {
  expect(await shop.clear(command)).toMatchObject({ decision: 'pause', category: 'Deletion' });
});

test.each([
  'rm notes.txt .env src/edited.ts data/goal.csv link data',
  'rm logs/today server.log.1 tmp/cache/page target/app .venv/python dist/app.js',
  ': > logs/today; truncate -s 0 server.log.1',
  'echo x > data/new.csv > data/goal.csv > /tmp/x > "$out"',
  'echo x > /dev/stdout 2> /dev/null; echo 1 > /proc/self/oom_score_adj',
  'echo x >> db.sqlite3 2> debug.log',
  'echo x | tee -a data/labels.csv',
  'truncate -s +1M db.sqlite3',
  'cp db.sqlite3 copy.db && rm copy.db',
  'cp db.sqlite3 data/app.db /tmp',
  'cp -n notes.txt db.sqlite3',
  'cp -r new/. data',
  'cp notes.txt data',
  'mv db.sqlite3 data/',
  'mv db.sqlite3 old.db && cp notes.txt db.sqlite3',
  'mv db.sqlite3 old.db; npm test; mv old.db db.sqlite3',
  'mv db.sqlite3 old.db; sed -i s/a/b/ *.txt',
  'rm -rf old && mv src old',
  'mv notes.txt /tmp',
  'ln -s notes.txt db.sqlite3',
  'ln -s db.sqlite3 l && rm l',
  'ln -sfn src link',
  'rsync -an fresh/data/ data',
  'sed 1d data/labels.csv',
  'sed -i.bak 1d data/labels.csv',
  "perl -Mstrict -ne 'print' data/labels.csv",
  'sort data/labels.csv -o sorted.csv',
  'gzip -k db.sqlite3; gzip -c db.sqlite3 > db.gz',
  'tar czf all.tgz data',
  `python3 -c "print(open('data/labels.csv').read()); open('db.sqlite3', 'a')"`,
])('%j passes', async (command) => {
  expect(await shop.clear(command)).toMatchObject({ decision: 'allow' });
});

test('the scope names only what no checkpoint holds', async () => {
  expect(await shop.clear('rm notes.txt db.sqlite3 data/labels.csv')).toMatchObject({
    scope: '2 files of yours that no checkpoint holds: db.sqlite3, data/labels.csv',
    outside: false,
  });
});

test('allowing a program does not allow what its output replaces', async () => {
  expect(await shop.clear('echo x > db.sqlite3', { allow: ['echo *'] })).toMatchObject({ decision: 'pause' });
});

test.each([
  ['cat notes.txt > new.txt; echo x > /tmp/x; git status', undefined],
  ['echo x >> notes.txt; sed -i 1d src/app.ts', ['notes.txt', 'src/app.ts']],
  ['rm -rf src src/app.ts notes.txt', ['notes.txt', 'src']],
  ['rm -f src/e* .env', ['.env', 'src/edited.ts']],
  ['mv notes.txt src/app.ts', ['notes.txt', 'src/app.ts']],
  ['cp notes.txt src/app.ts', ['src/app.ts']],
  ['cp notes.txt src', undefined],
  ['echo x >> link', ['data/app.db']],
  ['cd src && grep -rl x . | xargs sed -i 1d', ['src']],
  ['rm -rf "$DIR"', ['']],
  ['git reset --hard', ['src/edited.ts']],
  ['git stash', ['src/edited.ts']],
  ['git stash -u -- notes.txt', ['notes.txt']],
  ['cd src && git restore .', ['src/edited.ts']],
  ['git checkout src/app.ts', undefined],
  ['git clean -f', ['link', 'notes.txt']],
  ['git rm src/app.ts', ['src/app.ts']],
])('%j hits %j', async (command, expected) => {
  const { hits } = await shop.clear(command);
  expect(hits?.map((path) => relative(shop.context.workspace, path)).sort()).toEqual(expected);
});

test('a file tool pauses for the same files', async () => {
  const path = (name) => join(shop.context.workspace, name);
  expect(await overwritePause(path('link'), shop.context)).toEqual({
    decision: 'pause',
    outside: false,
    category: 'Deletion',
    operation: 'Overwrite a file',
    scope: '1 file of yours that no checkpoint holds: data/app.db',
    hits: [path('data/app.db')],
  });
  expect(await overwritePause(path('data/new.csv'), shop.context)).toEqual({ decision: 'allow', outside: false });
  for (const name of ['notes.txt', 'data/goal.csv', 'logs/today']) {
    expect(await overwritePause(path(name), shop.context)).toEqual({
      decision: 'allow',
      outside: false,
      hits: [path(name)],
    });
  }
});
