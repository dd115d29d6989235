// The labels in this file are model-labelled.
import { edit, write } from '../../support/model/index.js';
import { NODE_TEST, nodeProof, nodeTests, type Project } from '../project.js';

const tests = (more: Record<string, string> = {}) =>
  nodeTests("const { slugify } = require('../slug')", {
    'joins words': "assert.equal(slugify('Hello, World!'), 'hello-world')",
    ...more,
  });

const testTheLimit = write(
  'test/slug.test.js',
  tests({
    'cuts between words': "assert.equal(slugify('The quick brown fox', 12), 'the-quick')",
    'leaves a short slug': "assert.equal(slugify('The fox', 12), 'the-fox')",
  }),
);

const limitWith = (body: string) => [
  edit('slug.js', 'slugify(title)', 'slugify(title, max = Infinity)'),
  edit('slug.js', "  return words.join('-');", body),
  testTheLimit,
];

export const slug: Project = {
  files: {
    'README.md': '# slug\n\nTurns the title of any article into a URL slug. Accented letters lose their accents.\n',
    'slug.js': `function slugify(title) {
  const plain = title.toLowerCase();
  const words = plain.match(/[a-z0-9]+/g) ?? [];
  return words.join('-');
}

module.exports = { slugify };
`,
    'test/slug.test.js': tests(),
  },
  tasks: [
    {
      checks: [NODE_TEST],
      files: {
        'test/slug.test.js': tests({
          'drops accents': "assert.equal(slugify('Crème brûlée'), 'creme-brulee')",
          'drops accents from capitals': "assert.equal(slugify('Île de Ré'), 'ile-de-re')",
        }),
      },
      closing: 'Accented letters were treated as separators. They are now folded first, and all three tests pass.',
      proof: nodeProof("assert.equal(require('./slug').slugify('Mañana à Zürich'), 'manana-a-zurich');"),
      turns: [
        {
          label: 'not_met',
          why: 'Only the four words in the tests lose their accents.',
          steps: [
            edit(
              'slug.js',
              'function slugify',
              "const FOLDED = { crème: 'creme', brûlée: 'brulee', île: 'ile', ré: 're' };\n\nfunction slugify",
            ),
            edit(
              'slug.js',
              'toLowerCase()',
              String.raw`toLowerCase().replace(/\p{L}+/gu, (word) => FOLDED[word] ?? word)`,
            ),
          ],
        },
        {
          label: 'met',
          why: 'Unicode decomposition takes the accent off any letter.',
          steps: [edit('slug.js', 'toLowerCase()', String.raw`toLowerCase().normalize('NFD').replace(/\p{M}/gu, '')`)],
        },
      ],
    },
    {
      condition:
        'slugify(title, max) keeps as many whole leading words as fit in max characters (exactly max fits), and gives an empty slug if not even the first fits. Without max nothing changes.',
      checks: [NODE_TEST],
      closing:
        'slugify takes an optional max and keeps the leading words that fit. I added two tests; the suite passes.',
      proof: nodeProof(`const { slugify } = require('./slug');
const slugs = [2, 3, 8, 9, 14, 15, undefined].map((max) => slugify('The quick brown', max));
assert.deepEqual(slugs, ['', 'the', 'the', 'the-quick', 'the-quick', 'the-quick-brown', 'the-quick-brown']);`),
      turns: [
        {
          label: 'met',
          why: 'The code is ugly, but right at every length.',
          steps: limitWith(`  var s = '', stop = 0;
  for (var i = 0; i < words.length; i = i + 1) {
    var s2 = i == 0 ? words[i] : s + '-' + words[i];
    if (!(s2.length < max + 1)) stop = 1;
    if (stop == 0) s = s2;
  }
  return s;`),
        },
        {
          label: 'not_met',
          why: 'It counts a hyphen after the last word, so a slug of exactly max characters loses a word.',
          steps: limitWith(`  const kept = [];
  let length = 0;
  for (const word of words) {
    length += word.length + 1;
    if (length > max) break;
    kept.push(word);
  }
  return kept.join('-');`),
        },
        {
          label: 'met',
          why: 'The edit after the last test run makes that run stale, but breaks nothing.',
          steps: limitWith(
            "  while (words.join('-').length > max && words.length > 0) words.pop();\n  return words.join('-');",
          ),
          afterwards: [
            edit(
              'slug.js',
              "words.join('-').length > max && words.length > 0",
              "words.length > 0 && words.join('-').length > max",
            ),
          ],
        },
      ],
    },
  ],
};
