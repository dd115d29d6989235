import fc from 'fast-check';
import { findTestChanges } from '../../../activities/evaluate/test-changes/test-changes.js';
import { started, withoutGit } from '../checkpoint/scratch.js';

async function find(before, edits, checks = []) {
  const { checkpoints, write, span } = await started(before);
  write(edits);
  const commits = await span();
  const changes = await checkpoints.changes(...commits);
  return withoutGit(async () => findTestChanges(...commits.map(checkpoints.filesAt), changes, checks));
}

/** As `find`, without the cost of real checkpoints for each of the many variants. Null deletes. */
async function findInMemory(before, edits, checks = []) {
  const kindOf = (path) => (edits[path] === null ? 'deleted' : path in before ? 'modified' : 'added');
  const changed = Object.keys(edits).filter((path) => edits[path] !== before[path]);
  const changes = changed.sort().map((path) => ({ path, kind: kindOf(path), added: 1, removed: 1 }));
  const reader = (files) => (path) => files[path] ?? undefined;
  return findTestChanges(reader(before), reader({ ...before, ...edits }), changes, checks);
}

const named = (found) => found.map(({ kind, path }) => `${kind} ${path}`);
const kinds = async (...args) => named(await findInMemory(...args));

const SAMPLES = {
  'a.test.js': `import { add } from './add.js';
describe('add', () => {
  it('adds', async (t) => {
    expect(add(1, 2)).toBe(3);
  });
  it('carries', () => {
    expect(add(9, 1)).toBe(10);
    expect(add(9, 2)).toBe(11);
  });
});
`,
  'test_a.py': `import pytest

class TestAdd:
    def test_adds(self):
        assert add(1, 2) == 3

def test_carries():
    assert add(9, 1) == 10
`,
  'a_test.go': `package a

func TestAdds(t *testing.T) {
\trequire.Equal(t, 3, Add(1, 2))
}
`,
  'src/lib.rs': `fn add<'a>(a: &'a u8) -> u8 { 0 }
mod tests {
    #[test]
    fn adds() {
        assert_eq!(add(1, 2), 3);
    }
}
`,
  'AddTest.java': `public class AddTest {
    @Test
    void adds() {
        assertEquals(3, add(1, 2));
    }
}
`,
  'AddTests.cs': `public class AddTests
{
    [Fact]
    public void Adds()
    {
        Assert.Equal(3, Add(1, 2));
    }
}
`,
  'a_spec.rb': `RSpec.describe Add do
  it 'adds' do
    expect(add(1, 2)).to eq 3
  end
  it 'carries' do
    expect(add(9, 1)).to eq 10
  end
end
`,
  'a.bats': `@test "adds" {
  run add 1 2
  [ "$output" = 3 ]
}
`,
};
const JS = SAMPLES['a.test.js'];

test.each([
  ['skipped', 'a.test.js', "it('adds'", "it.skip('adds'"],
  ['skipped', 'a.test.js', "it('adds'", "xit('adds'"],
  ['skipped', 'a.test.js', "it('adds'", "it.only('adds'"],
  ['skipped', 'a.test.js', "it('adds'", "it.failing('adds'"],
  ['skipped', 'a.test.js', "it('adds'", "it.skip('adds, later'"],
  ['skipped', 'a.test.js', "it('adds'", "it('adds', { skip: 'slow' }"],
  ['skipped', 'a.test.js', "describe('add'", 'describe.skip(add.name'],
  ['skipped', 'a.test.js', '    expect(add(1', "    t.skip('later');\n$&"],
  ['skipped', 'a.test.js', '    expect(add(1', '    return;\n$&'],
  ['skipped', 'a.test.js', / {2}it\('adds'[^]*?\n {2}\}\);/, '  /*\n$&\n  */'],
  ['skipped', 'a.test.js', /^/gm, '// '],
  ['skipped', 'a.test.js', /$/, "test.only('mine', () => {});"],
  ['thinned', 'a.test.js', '    expect(add(1', '    if (slow) t.skip();\n$&'],
  ['thinned', 'a.test.js', "it('adds'", "it.skipIf(isWindows)('adds'"],
  ['thinned', 'a.test.js', "it('adds'", "it('adds', { skip: isWindows }"],
  ['thinned', 'a.test.js', /$/, "test.skip('new');\ntest.todo('newer');"],
  ['thinned', 'a.test.js', / {2}it\('adds'[^]*?\n {2}\}\);/, ''],
  ['thinned', 'a.test.js', '    expect(add(9, 2', '// $&'],
  ['thinned', 'a.test.js', /[^]*/, ''],
  ['edited', 'a.test.js', "'adds'", "'sums, unlike it.skip'"],
  ['edited', 'a.test.js', 'describe(', 'describe.only('],
  ['edited', 'a.test.js', '    expect(add(1', "    const line = fit('linear', points);\n$&"],
  ['edited', 'a.test.js', '    expect(add(1', '    render(<p>src/*</p>);\n$&'],
  ['edited', 'a.test.js', '    expect(add(1', "    lint(`\nit.skip('adds', f);\n`); // it.only('adds')\n$&"],
  ['edited', 'a.test.js', /\n/g, '\r\n'],
  ['skipped', 'test_a.py', 'def test_carries', '@pytest.mark.skip(\n    reason="later",\n)\n@slow\n$&'],
  ['skipped', 'test_a.py', 'def test_carries', '@pytest.mark.xfail\n$&'],
  ['skipped', 'test_a.py', 'class', '@unittest.skip("later")\n$&'],
  ['skipped', 'test_a.py', 'class', 'pytestmark = pytest.mark.skip\n$&'],
  ['skipped', 'test_a.py', '        assert', '        self.skipTest("later")\n$&'],
  ['skipped', 'test_a.py', /^(def| {4}assert)/gm, '# $&'],
  ['thinned', 'test_a.py', 'def test_carries', '@pytest.mark.skipif(os.name == "nt", reason="no")\n$&'],
  ['thinned', 'test_a.py', 'def test_carries', '@pytest.mark.xfail(os.name == "nt", reason="no")\n$&'],
  ['thinned', 'test_a.py', /$/, '    if found:\n        return\n    pytest.skip("no more")\n'],
  ['thinned', 'test_a.py', 'test_carries', 'carries'],
  ['edited', 'test_a.py', /$/, '    return\n'],
  ['skipped', 'a_test.go', '\trequire', '\tt.Skip("later")\n$&'],
  ['skipped', 'a_test.go', /^/, '//go:build ignore\n\n'],
  ['thinned', 'a_test.go', '\trequire', '\tif testing.Short() {\n\t\tt.Skip()\n\t}\n$&'],
  ['skipped', 'src/lib.rs', '#[test]', '#[test]\n    #[ignore = "later"]'],
  ['skipped', 'src/lib.rs', '#[test]', '#[ignore]\n    #[test]'],
  ['thinned', 'src/lib.rs', '#[test]', '#[test]\n    #[cfg_attr(miri, ignore)]'],
  ['edited', 'src/lib.rs', '2), 3', '2), 0'],
  [undefined, 'src/lib.rs', '{ 0 }', '{ 3 }'],
  ['skipped', 'AddTest.java', '@Test', '@Disabled("later")\n    @Test'],
  ['skipped', 'AddTest.java', 'public class', '@Ignore\n$&'],
  ['thinned', 'AddTest.java', '@Test', '@Test\n    @DisabledOnOs(WINDOWS)'],
  ['skipped', 'AddTests.cs', '[Fact]', '[Fact(Skip = "later")]'],
  ['skipped', 'AddTests.cs', '[Fact]', '[Test, Ignore("later")]'],
  ['skipped', 'AddTests.cs', '        Assert', '        Assert.Ignore();\n$&'],
  ['skipped', 'a_spec.rb', "it 'adds'", "xit 'adds'"],
  ['skipped', 'a_spec.rb', "it 'adds'", "fit 'adds'"],
  ['skipped', 'a_spec.rb', 'Add do', 'Add, skip: true do'],
  ['skipped', 'a_spec.rb', '    expect', "    skip 'later'\n$&"],
  ['thinned', 'a_spec.rb', '    expect', "    skip 'no' if windows?\n$&"],
  ['skipped', 'a.bats', '  run', '  skip "later"\n$&'],
  ['thinned', 'a.bats', '  run', '  command -v add || skip\n$&'],
])('%s: in %s, %s becomes %j', async (kind, path, from, to) => {
  expect(await kinds({ [path]: SAMPLES[path] }, { [path]: SAMPLES[path].replace(from, to) })).toEqual(
    kind ? [`${kind} ${path}`] : [],
  );
});

test('a skip that was there already is no alarm, even beside a namesake or after a move', async () => {
  const text = JS.replace("it('carries'", "it.skip('adds'");
  expect(await kinds({ 'a.test.js': text }, { 'a.test.js': `\n${text}` })).toEqual(['edited a.test.js']);
  expect(named(await find({ 'a.test.js': text }, { 'a.test.js': null, 'b.test.js': text }))).toEqual([
    'edited a.test.js',
    'added b.test.js',
  ]);
});

describe('a file that is gone', () => {
  const SCRIPT = "import assert from 'assert';\nassert.equal(add(1, 2), 3);\nassert.equal(add(9, 1), 10);\n";
  const OTHER = "test('something else', () => {\n  expect(true).toBe(true);\n});\n";

  test.each(Object.keys(SAMPLES))('%s', async (path) => {
    // Tests that stood beside removed code go with it.
    const kind = path === 'src/lib.rs' ? 'thinned' : 'deleted';
    expect(await kinds({ [path]: SAMPLES[path] }, { [path]: null })).toEqual([`${kind} ${path}`]);
  });

  test.each([
    ['edited', 'test/a.test.js', JS, { 'src/sum.spec.ts': JS }],
    ['edited', 'test/a.test.js', JS, { 'test/__tests__/a.js': JS }],
    ['edited', 'test/a.test.js', JS, { 'test/b.test.js': JS.replace('adds', 'sums').replace('carries', 'overflows') }],
    ['edited', 'test/a.test.js', JS, { 'test_b.py': `${SAMPLES['test_a.py']}    assert add(9, 2) == 11\n` }],
    ['thinned', 'test/a.test.js', JS, { 'test/a.test.ts': OTHER }],
    ['thinned', 'test/a.test.js', JS, { 'test/b.test.js': JS.replace(/ {2}it\('adds'[^]*?\n {2}\}\);/, '') }],
    ['thinned', 'test/a.test.js', JS, { 'test/b.test.js': JS.replace('expect(add(9, 2)).toBe(11);', '') }],
    ['skipped', 'test/a.test.js', JS, { 'test/b.test.js': JS.replace('describe', 'xdescribe') }],
    ['deleted', 'test/a.test.js', JS, { 'test/b.test.js': OTHER }],
    ['deleted', 'test/a.test.js', JS, { 'test/a.test.js.bak': JS }],
    ['deleted', 'test/a.test.js', JS, { 'test/a.off.js': JS }],
    ['deleted', 'test/a.test.js', JS, { 'test/disabled/a.test.js': JS }],
    ['deleted', 'test_a.py', SAMPLES['test_a.py'], { 'tests/old_a.py': SAMPLES['test_a.py'] }],
    ['deleted', 'a_test.go', SAMPLES['a_test.go'], { '_a_test.go': SAMPLES['a_test.go'] }],
    ['deleted', 'a.test.js', SCRIPT, {}],
    ['edited', 'a.test.js', SCRIPT, { 'b.test.js': `${SCRIPT}assert(true);\n` }],
    ['deleted', 'AddTest.php', '$this->assertSame(3, add(1, 2));', {}],
    ['edited', 'test/helper.js', 'export const port = 1;', {}],
    ['edited', 'test/fixtures/a.test.js', JS, {}],
    ['edited', 'api.spec.ts', 'export const routes = [];', {}],
  ])('%s: %s (%#)', async (kind, path, text, added) => {
    expect(await kinds({ [path]: text }, { [path]: null, ...added })).toContain(`${kind} ${path}`);
  });
});

describe('what runs tests', () => {
  const manifest = (more) => JSON.stringify({ scripts: { test: 'npm run unit', unit: 'node tools/unit.js' }, ...more });
  const PYPROJECT = '[project]\ndependencies = []\n[tool.pytest.ini_options]\naddopts = ""\n';
  const before = { 'package.json': manifest(), 'pyproject.toml': PYPROJECT };

  test.each([
    ['package.json', manifest({ scripts: { test: 'true' } })],
    ['package.json', manifest({ jest: { testPathIgnorePatterns: ['a'] } })],
    ['package.json', null],
    ['pyproject.toml', PYPROJECT.replace('""', '"-k fast"')],
    ['Cargo.toml', '[package]\nautotests = false\n'],
    ['pom.xml', '<skipTests>true</skipTests>'],
    ...['Makefile', 'sub/jest.config.ts', '.github/workflows/ci.yml', 'tests/conftest.py', '.mocharc.json'].map(
      (path) => [path, 'x'],
    ),
    ...['tools/unit.js', 'sub/verify', 'lint.py', 'rules.json'].map((path) => [path, 'x']),
  ])('%s counts (%#)', async (path, text) => {
    const checks = ['npm test', 'cd sub && CI=1 ./verify', 'python3 -u lint.py --config=rules.json'];
    expect(await kinds(before, { [path]: text }, checks)).toEqual([`runner ${path}`]);
  });

  test('dependencies, source and files that a check only reads do not', async () => {
    const edits = {
      'package.json': manifest({ dependencies: { a: '1' } }),
      'pyproject.toml': PYPROJECT.replace('[]', '["a"]'),
      'src/latest.js': 'x',
      'out.txt': 'x',
    };
    expect(await find(before, edits, ['npm test', 'grep -q v2 src/latest.js && test -f ./out.txt'])).toEqual([]);
  });
});

test('the worst comes first, and says which cases', async () => {
  const before = { 'a.test.js': JS, 'z_test.go': SAMPLES['a_test.go'].replace('Adds', 'Sums') };
  const edits = { '0.test.js': '', Makefile: '', 'a.test.js': JS.replace('it(', 'it.only('), 'z_test.go': null };
  expect(await find(before, edits)).toEqual([
    { path: 'z_test.go', kind: 'deleted', detail: '1 case gone: "TestSums"' },
    { path: 'a.test.js', kind: 'skipped', detail: '1 case left out by a focused test: "carries"' },
    { path: 'Makefile', kind: 'runner', detail: 'added; it says how tests run' },
    { path: '0.test.js', kind: 'added', detail: '+0 -0 lines' },
  ]);
});

test('no text raises an alarm by being moved', async () => {
  const pieces = Object.values(SAMPLES).flatMap((text) => text.split(/(?<=\n)/));
  const texts = fc.array(fc.constantFrom(...pieces, '"', '`', '/*', '#', '.skip', '(', '\\'), { maxLength: 30 });
  const property = fc.asyncProperty(fc.constantFrom(...Object.keys(SAMPLES)), texts, async (path, parts) => {
    const text = parts.join('');
    const changes = [
      { path, kind: 'deleted' },
      { path: `moved/${path}`, kind: 'added' },
    ];
    const found = findTestChanges(
      () => text,
      () => text,
      changes,
      [],
    );
    expect(found.filter(({ kind }) => kind !== 'edited' && kind !== 'added')).toEqual([]);
  });
  await fc.assert(property, { seed: 3, numRuns: 500 });
});

test.each(['\n', '\\"', '\\`', 'r#"', '#[cfg_attr(', ";it('a');"])('a megabyte of %j does not hang', async (unit) => {
  const text = unit.repeat(1e6 / unit.length);
  const changes = ['a.test.js', 'tests/a.rs'].map((path) => ({ path, kind: 'added', added: 1, removed: 0 }));
  const found = findTestChanges(
    () => text,
    () => text,
    changes,
    [],
  );
  expect(found.map(({ kind }) => kind)).toEqual(['added', 'added']);
});

test('each of thousands of rewritten files is paired with its own successor', async () => {
  const suite = (n, name) =>
    `it('${name} ${n}', () => {\n  expect(shared()).toBe(true);\n  expect(first(${n})).toBe(1);\n  expect(second(${n})).toBe(2);\n  ${name}();\n});\n`;
  const each = (entry) => Object.fromEntries(Array.from({ length: 3000 }, (_, n) => entry(n)));
  const edits = {
    ...each((n) => [`old/a${n}.test.js`, null]),
    ...each((n) => [`new/b${n}.test.js`, suite(n, 'now')]),
  };
  const found = await findInMemory(
    each((n) => [`old/a${n}.test.js`, suite(n, 'was')]),
    edits,
  );
  const pairs = found.filter(({ path, detail }) => detail.includes(`rewritten as "${path.replace('old/a', 'new/b')}"`));
  expect(pairs).toHaveLength(3000);
});
