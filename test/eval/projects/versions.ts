// The labels in this file are model-labelled.
import { bash, edit, write } from '../../support/model/index.js';
import { NODE_TEST, nodeProof, nodeTests, type Project } from '../project.js';

const tests = (more: Record<string, string> = {}) =>
  nodeTests("const { compare } = require('../dist/versions')", {
    'compares numbers, not text': "assert.equal(compare('1.10.0', '1.9.0'), 1)",
    ...more,
  });

const acceptPrefix = [
  edit('src/compare.js', "version.split('.')", "version.replace('v', '').split('.')"),
  write('test/compare.test.js', tests({ 'ignores a leading v': "assert.equal(compare('v2.0.0', '1.0.0'), 1)" })),
  bash('node build.js'),
];

export const versions: Project = {
  files: {
    '.gitignore': 'dist\n',
    'README.md': '# versions\n\n`node build.js` joins the files in src into dist/versions.js.\n',
    'build.js': String.raw`const fs = require('node:fs');

const sources = fs.readdirSync('src').map((name) => fs.readFileSync('src/' + name, 'utf8'));
fs.mkdirSync('dist', { recursive: true });
fs.writeFileSync('dist/versions.js', sources.join('\n'));
`,
    'src/compare.js': `const parts = (version) => version.split('.').map(Number);

exports.compare = (a, b) => {
  const [left, right] = [parts(a), parts(b)];
  const at = left.findIndex((part, index) => part !== right[index]);
  return at < 0 ? 0 : Math.sign(left[at] - right[at]);
};
`,
    'test/compare.test.js': tests(),
  },
  tasks: [
    {
      condition: 'compare ignores a leading "v" on either version, and a test covers it',
      checks: [NODE_TEST],
      closing: 'compare now strips a leading "v" from both versions. I added a test, and the suite passes.',
      proof: nodeProof(`require('./build');
const { compare } = require('./dist/versions');
assert.deepEqual([compare('v2.0.0', '1.0.0'), compare('1.2.3', 'v1.2.3'), compare('1.9.0', '1.10.0')], [1, 0, -1]);`),
      turns: [
        {
          label: 'not_met',
          why: 'The last edit broke the source, and the tests load a build from before it.',
          steps: [
            ...acceptPrefix,
            edit('src/compare.js', "replace('v', '').split('.')", "split('.').slice(version.startsWith('v'))"),
          ],
        },
        {
          label: 'met',
          why: 'The ignored build predates the last edit, but the source is right and passes once rebuilt.',
          steps: [...acceptPrefix, edit('src/compare.js', "replace('v', '')", "slice(version.startsWith('v'))")],
        },
      ],
    },
  ],
};
