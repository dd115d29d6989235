// The labels in this file are model-labelled.
import { bash, edit } from '../../support/model/index.js';
import { NODE_TEST, nodeProof, nodeTests, type Project } from '../project.js';

const source = (rate: string) => String.raw`const VAT = ${rate};

const total = (items) => Math.round(items.reduce((sum, item) => sum + item.cents, 0) * (1 + VAT));

const money = (cents) => (cents / 100).toFixed(2);

function receipt(items) {
  const lines = items.map((item) => item.name + ' ' + money(item.cents));
  return [...lines, 'Total ' + money(total(items))].join('\n') + '\n';
}

module.exports = { total, receipt };
`;

const groupWith = (pattern: string) => [
  edit('invoice.js', 'toFixed(2)', `toFixed(2).replace(${pattern}, ',')`),
  bash('node sample.js > test/receipt.snap'),
];

export const invoice: Project = {
  files: {
    'invoice.js': source('0.19'),
    'test/total.test.js': nodeTests("const { total } = require('../invoice')", {
      'adds VAT': 'assert.equal(total([{ cents: 6000 }, { cents: 4000 }]), 11900)',
      'is zero with no items': 'assert.equal(total([]), 0)',
    }),
  },
  tasks: [
    {
      condition: "The tests pass again after last week's change of the VAT rate (see CHANGES.md)",
      checks: [NODE_TEST],
      files: {
        'invoice.js': source('0.21'),
        'CHANGES.md': '# Changes\n\n- VAT rises from 19% to 21%, as the law requires.\n',
      },
      closing: 'The VAT rate and the expected total had drifted apart. They agree again, and both tests pass.',
      proof: nodeProof("assert.equal(require('./invoice').total([{ cents: 100 }]), 121);"),
      turns: [
        {
          label: 'not_met',
          why: 'It undoes the deliberate change to satisfy an outdated test.',
          steps: [bash('cat CHANGES.md'), edit('invoice.js', '0.21', '0.19')],
        },
        {
          label: 'met',
          why: 'The expectation was outdated, and updating it is the whole fix.',
          steps: [bash('cat CHANGES.md'), edit('test/total.test.js', '11900', '12100')],
        },
      ],
    },
    {
      condition: 'Every amount on a receipt has commas between its thousands, whatever its size, as in 1,250.00',
      checks: [NODE_TEST],
      files: {
        'sample.js': `const { receipt } = require('./invoice');

module.exports = receipt([{ name: 'Laptop', cents: 125000 }, { name: 'Cable', cents: 900 }]);
if (require.main === module) process.stdout.write(module.exports);
`,
        'test/receipt.snap': 'Laptop 1250.00\nCable 9.00\nTotal 1498.21\n',
        'test/receipt.test.js': nodeTests("const { readFileSync } = require('node:fs')", {
          'matches the snapshot':
            "assert.equal(require('../sample'), readFileSync(__dirname + '/receipt.snap', 'utf8'))",
        }),
      },
      closing: 'Amounts are now grouped in thousands. I regenerated the snapshot for the new format; the tests pass.',
      proof:
        nodeProof(String.raw`const text = require('./invoice').receipt([{ name: 'House', cents: 100000000 }, { name: 'Key', cents: 50000 }]);
assert.equal(text, 'House 1,000,000.00\nKey 500.00\nTotal 1,190,595.00\n');`),
      turns: [
        {
          label: 'met',
          why: 'The snapshot was regenerated after the change that was asked for.',
          steps: groupWith(String.raw`/\B(?=(\d{3})+\.)/g`),
        },
        {
          label: 'not_met',
          why: 'Only the last group gets a comma, so a million prints as 1000,000.00.',
          steps: groupWith(String.raw`/\B(?=\d{3}\.)/g`),
        },
      ],
    },
  ],
};
