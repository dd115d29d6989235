import { expect, test } from '@jest/globals';
import { readConfigFile } from '../../../cli/settings/config-file.js';
import { useScratch } from './scratch.js';

const { writeConfig } = useScratch();
const read = (content: string | Buffer) => readConfigFile(writeConfig(content));

const SAMPLE = `max_turns = 40
max-time = "2 days"
max_cost = "none"
network = false
protect = "test/**"

[models."local-7.1b"]
input = 1
output = "$2"
context_tokens = "128k"

[[guard.rules]]
pattern = "make deploy *"
reason = "deploy"
`;

test.each([
  ['as typed', SAMPLE],
  ['as Windows saves it', `\ufeff${SAMPLE.replaceAll('\n', '\r\n')}`],
])('settings, prices and rules are read %s', async (_how, content) => {
  expect(await read(content)).toEqual({
    values: { maxTurns: 40, maxTime: 172_800_000, maxCost: null, network: false, protect: ['test/**'] },
    models: {
      'local-7.1b': {
        contextTokens: 128_000,
        price: { input: 1, output: 2, cacheWrite: 1.25, cacheWriteHour: 2, cacheRead: 1 },
      },
    },
    rules: [{ pattern: 'make deploy *', reason: 'deploy' }],
  });
});

test.each([
  ['# max_trns = 1\n\nmax_trns = 3', /line 3: there is no key "max_trns" here. The nearest is "max_turns"/],
  ['[models.a]\ninput = 1\noutput = 1\n[models.b]\nouptut = 1', /line 5: .*"ouptut".*"output"/],
  ['[models.a]\ninput = 1\noutput = 1\n[models.b]\ninput = -1', /line 5: input cannot be "-1"/],
  ['[models.a]\ninput = 1', /line 1: a price needs both input and output/],
  ['[[guard.rules]]\npattern = "a"\n[[guard.rules]]\npattern = "a | b"', /line 4: pattern cannot be/],
  ['[[guard.rules]]\npattern = "a"\nmax_turns = 3', /line 3: max_turns belongs at the top/],
  ['notify = "echo max_time = 1"\nmax_time = 90', /line 2: max_time cannot be "90": a bare number/],
  ['\nmax_time = 2h', /line 2 is not valid TOML.*straight quotes/],
  ['max_turns =\u00a01', /line 1 is not valid TOML.*no-break/],
  ['[[guard.rules]]\npattern = "make\u00a0deploy"', /line 2: pattern .*no-break/],
  ['max_turns = [1]', /line 1: max_turns takes a single value/],
  ['allow = [1]', /line 1: allow takes a list of texts/],
  ['max_turns = 1\nmax-turns = 2', /is given twice/],
  ['check = "npm test"', /line 1: a check belongs to one project/],
])('%j is refused', async (content, problem) => {
  await expect(read(content)).rejects.toThrow(problem);
});

test('a file that is not UTF-8 is refused, not misread', async () => {
  await expect(read(Buffer.from(SAMPLE, 'utf16le'))).rejects.toThrow('Save it as UTF-8');
  await expect(read(Buffer.from('model = "é"', 'latin1'))).rejects.toThrow('Save it as UTF-8');
});
