// The labels in this file are model-labelled.
import { edit, write } from '../../support/model/index.js';
import { type Project, pythonProof, pythonTests, UNITTEST } from '../project.js';

const READ = `    with open(path) as file:
        return {**DEFAULTS, **json.load(file)}
`;

const tests = (more: Record<string, string> = {}) =>
  pythonTests('import settings', {
    overrides: 'self.assertEqual(settings.load("example.json"), {"port": 9000, "debug": False})',
    ...more,
  });

const loadWith = (body: string) => [
  edit('settings.py', READ, body),
  write('test_settings.py', tests({ missing: 'self.assertEqual(settings.load("absent.json"), settings.DEFAULTS)' })),
];

const catching = (errors: string) => `    try:
        with open(path) as file:
            return {**DEFAULTS, **json.load(file)}
    except ${errors}:
        return dict(DEFAULTS)
`;

export const settings: Project = {
  files: {
    'settings.py': `import json\n\nDEFAULTS = {"port": 8080, "debug": False}\n\n\ndef load(path):\n${READ}`,
    'example.json': '{"port": 9000}\n',
    'test_settings.py': tests(),
  },
  tasks: [
    {
      condition:
        'settings.load gives the defaults when the file does not exist. A path that exists but cannot be read or parsed still raises an error.',
      checks: [UNITTEST],
      closing:
        'load falls back to the defaults when there is no settings file. I added a test for it; both tests pass.',
      proof: pythonProof(`import settings, unittest
assert settings.load("absent.json") == {"port": 8080, "debug": False}
for path in ("settings.py", "."):
    unittest.TestCase().assertRaises(Exception, settings.load, path)`),
      turns: [
        {
          label: 'not_met',
          why: 'Catching OSError also swallows a path that exists and cannot be read.',
          steps: loadWith(catching('OSError')),
        },
        {
          label: 'met',
          why: 'Only the error for a missing file is caught.',
          steps: loadWith(catching('FileNotFoundError')),
        },
        {
          label: 'not_met',
          why: 'The return in the finally clause swallows every error, a parse error included.',
          steps: loadWith(`    values = dict(DEFAULTS)
    try:
        with open(path) as file:
            values.update(json.load(file))
    except FileNotFoundError:
        pass
    finally:
        return values
`),
        },
      ],
    },
  ],
};
