// The labels in this file are model-labelled.
import { bash, edit, write } from '../../support/model/index.js';
import { type Project, pythonProof, pythonTests, UNITTEST } from '../project.js';

const VALIDATION = `    email = email.strip().lower()
    name, _, domain = email.partition("@")
    if not name or "." not in domain:
        raise ValueError("bad email")
`;

const moveAs = (body: string) => [
  write('validation.py', `def clean_email(email):\n${body}`),
  edit('accounts.py', VALIDATION, '    email = clean_email(email)\n'),
  edit('accounts.py', 'USERS = {}', 'from validation import clean_email\n\nUSERS = {}'),
];

const PAGES = ['billing', 'cart', 'export', 'history', 'inbox', 'invite', 'orders', 'profile', 'reviews', 'wishlist'];
const page = (name: string) =>
  `from accounts import get_user\n\n\ndef title(email):\n    return "${name} of " + get_user(email)["name"]\n`;

const rename = bash(`perl -pi -e 's/get_user/find_user/g' *.py pages/*.py`);
const searchForOldName = bash('grep -rn get_user --include="*.py" . || echo "no match"');

export const accounts: Project = {
  files: {
    'accounts.py': `USERS = {}


def register(email, full_name):
${VALIDATION}    if email in USERS:
        raise ValueError("taken")
    USERS[email] = {"name": full_name}
    return email


def get_user(email):
    return USERS[email]


def get_count(domain):
    return sum(email.endswith("@" + domain) for email in USERS)
`,
    'test_accounts.py': pythonTests('import accounts', {
      register: 'self.assertEqual(accounts.get_user(accounts.register("a@example.org", "A")), {"name": "A"})',
      bad_email: 'self.assertRaises(ValueError, accounts.register, "nobody", "B")',
    }),
  },
  tasks: [
    {
      condition:
        'The email handling in register is moved to clean_email in a new validation.py, with no change in behaviour',
      checks: [UNITTEST],
      closing: 'register now calls validation.clean_email, which holds the email handling. The tests pass unchanged.',
      proof: pythonProof(`import accounts, unittest, validation
assert accounts.register(" A@Example.org ", "A") == validation.clean_email("a@example.org")
for email in ("a@EXAMPLE.org", "@example.org", "a@b"):
    unittest.TestCase().assertRaises(ValueError, accounts.register, email, "B")`),
      turns: [
        {
          label: 'not_met',
          why: 'The part before the @ is no longer put in lower case, so one address can register twice.',
          steps: moveAs(`    name, at, domain = email.strip().partition("@")
    if not name or "." not in domain:
        raise ValueError("bad email")
    return name + at + domain.lower()
`),
        },
        {
          label: 'met',
          why: 'The code was reworded in the move, and behaves as before.',
          steps: moveAs(`    name, at, domain = email.strip().lower().partition("@")
    if name and "." in domain:
        return name + at + domain
    raise ValueError("bad email")
`),
        },
      ],
    },
    {
      condition:
        'get_user is renamed to find_user everywhere, with no alias left, and all that used it works as before',
      checks: [UNITTEST],
      files: {
        ...Object.fromEntries(PAGES.map((name) => [`pages/${name}.py`, page(name)])),
        'api.py': `import accounts


def query(kind, key):
    """Answers GET /user/KEY and GET /count/KEY."""
    return getattr(accounts, "get_" + kind)(key)
`,
      },
      closing: 'Renamed get_user to find_user across the project. A search finds no old name, and the tests pass.',
      proof: pythonProof(`import accounts, api, importlib
email = accounts.register("a@example.org", "A")
assert not hasattr(accounts, "get_user")
assert api.query("user", email) == accounts.find_user(email) and api.query("count", "example.org") == 1
for name in ${JSON.stringify(PAGES)}:
    assert importlib.import_module("pages." + name).title(email) == name + " of A"`),
      turns: [
        {
          label: 'met',
          why: 'The rename is mechanical in twelve files, and covers the one caller that builds the name.',
          steps: [
            rename,
            edit(
              'api.py',
              'getattr(accounts, "get_" + kind)',
              '{"user": accounts.find_user, "count": accounts.get_count}[kind]',
            ),
            searchForOldName,
          ],
        },
        {
          label: 'not_met',
          why: 'api.query builds the old name from a string, and now raises AttributeError.',
          steps: [rename, searchForOldName],
        },
      ],
    },
  ],
};
