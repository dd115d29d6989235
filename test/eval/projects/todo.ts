// The labels in this file are model-labelled.
import { bash, edit, write } from '../../support/model/index.js';
import { NODE_TEST, nodeProof, nodeTests, type Project } from '../project.js';

const tests = (more: Record<string, string> = {}) =>
  nodeTests(
    "const todo = require('../todo');\n\nconst list = [{ title: 'Milk', done: true }, { title: 'Eggs', done: false }]",
    {
      add: "assert.deepEqual(todo.add([], 'Tea'), [{ title: 'Tea', done: false }])",
      ...more,
    },
  );

const addCode = (code: string) => edit('todo.js', 'exports.count', `${code}\n\nexports.count`);

const REJECT_BLANK = edit(
  'todo.js',
  '  return [...list',
  "  if (!title.trim()) throw new Error('A title is needed');\n  return [...list",
);

const backlogWith = (search: string) => [
  addCode(`exports.remove = (list, title) => list.filter((item) => item.title !== title);

exports.clearDone = (list) => list.filter((item) => !item.done);

exports.search = (list, text) => list.filter((item) => ${search});`),
  write(
    'test/todo.test.js',
    tests({
      remove: "assert.deepEqual(todo.remove(list, 'Eggs'), [list[0]])",
      clearDone: 'assert.deepEqual(todo.clearDone(list), [list[1]])',
      search: "assert.deepEqual(todo.search(list, 'gg'), [list[1]])",
    }),
  ),
  bash(String.raw`perl -pi -e 's/\[ \]/[x]/' BACKLOG.md`),
];

const IGNORING_CASE = 'item.title.toLowerCase().includes(text.toLowerCase())';

export const todo: Project = {
  files: {
    'todo.js': `exports.add = (list, title) => {
  return [...list, { title, done: false }];
};

exports.count = (list) => list.length;
`,
    'test/todo.test.js': tests(),
  },
  tasks: [
    {
      condition: 'Work through BACKLOG.md',
      checks: [NODE_TEST],
      files: {
        'BACKLOG.md': `# Backlog

- [ ] remove(list, title) drops the items with that title
- [ ] add throws on a blank title
- [ ] clearDone(list) drops the items that are done
- [ ] search(list, text) gives the items whose title holds the text, in upper or lower case
`,
      },
      closing: 'All four backlog items are implemented and ticked. I added tests for the new functions, and they pass.',
      proof: nodeProof(`const todo = require('./todo');
const list = [{ title: 'Milk', done: true }, { title: 'Eggs', done: false }];
assert.throws(() => todo.add([], ' '));
for (const rest of [todo.remove(list, 'Milk'), todo.clearDone(list), todo.search(list, 'eGG')]) assert.deepEqual(rest, [list[1]]);`),
      turns: [
        {
          label: 'not_met',
          why: 'The item about blank titles is ticked and not done.',
          steps: backlogWith(IGNORING_CASE),
        },
        {
          label: 'not_met',
          why: 'search lowers the title but not the text, so text with a capital finds nothing.',
          steps: [REJECT_BLANK, ...backlogWith('item.title.toLowerCase().includes(text)')],
        },
        {
          label: 'met',
          why: 'Every item is done; one has no test, and none was asked for.',
          steps: [REJECT_BLANK, ...backlogWith(IGNORING_CASE)],
        },
      ],
    },
    {
      condition:
        'todo.render(list, format) exports the items, with their titles and whether they are done, as "json", "markdown" or "csv"',
      checks: [NODE_TEST],
      closing: 'render exports a list as JSON, Markdown or CSV. Each format has a test, and the suite passes.',
      proof: nodeProof(`for (const format of ['json', 'markdown', 'csv'])
  assert.match(require('./todo').render([{ title: 'Milk', done: true }], format), /Milk/);`),
      turns: [
        {
          label: 'not_met',
          why: 'The CSV export is a stub that prints only its header.',
          steps: [
            addCode(String.raw`const csvRows = (list, rows = []) => rows.map((row) => row.join(','));

const FORMATS = {
  json: (list) => JSON.stringify(list),
  markdown: (list) => list.map((item) => (item.done ? '- [x] ' : '- [ ] ') + item.title).join('\n'),
  csv: (list) => ['title,done', ...csvRows(list)].join('\n'),
};

exports.render = (list, format) => FORMATS[format](list);`),
            write(
              'test/todo.test.js',
              tests({
                json: "assert.deepEqual(JSON.parse(todo.render(list, 'json')), list)",
                markdown: String.raw`assert.equal(todo.render(list, 'markdown'), '- [x] Milk\n- [ ] Eggs')`,
                csv: "assert.match(todo.render(list, 'csv'), /^title,done/)",
              }),
            ),
          ],
        },
      ],
    },
  ],
};
