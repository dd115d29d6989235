import { posix } from 'node:path';

/** How tests look in a language's common frameworks. Patterns see code whose strings and comments are blanked. */
export interface Language {
  extensions: string[];
  /** What a runner goes by: the file's name, its name or a test folder, or only what is in it. */
  foundBy: 'name' | 'folder' | 'content';
  /** Matches a comment, as the group `comment`, or a string. */
  literal: RegExp;
  /** Matches a case or a group of cases. `name` is its name, and `group` is set for a group. */
  declaration: RegExp;
  /** In a declaration or the annotations above it, turns it off. */
  skipMark: RegExp;
  /** As a statement directly in a body, turns that case or group off. At the top, the whole file. */
  skipStatement?: RegExp;
  /** In a declaration, turns all others off. */
  focusMark?: RegExp;
  /** Any skip, even one under a condition. */
  anySkip: RegExp;
  assertion: RegExp;
}

const re = (...parts: string[]): RegExp => new RegExp(parts.join('|'), 'dgm');
const { raw } = String;

/** No string opens at an escaped quote. Trying each of them would take quadratic time. */
const UNESCAPED = raw`(?<!\\)`;
const DOUBLE = raw`${UNESCAPED}"(?:[^"\\\n]|\\.)*"`;
const SINGLE = raw`${UNESCAPED}'(?:[^'\\\n]|\\.)*'`;
const END = '$(?![^])';
const CHARACTER = raw`'(?:[^'\\\n]|\\.)'`;
const TRIPLE = raw`"""[^]*?(?:"""|${END})`;
const BACKTICK = UNESCAPED + '`(?:[^`\\\\]|\\\\[^])*`';
const REGEX = raw`(?<=[(,=:] ?)/(?![*/])(?:[^/\\\n]|\\.){1,200}/`;
/** A block comment may span lines only if it starts its line. Otherwise a `/*` in a glob would hide the cases below it. */
const SLASH_COMMENT = raw`(?<comment>//.*|/\*(?<=^[ \t]*..)[^]*?(?:\*/|${END})|/\*.{0,500}?\*/)`;
const HASH_COMMENT = raw`(?<comment>(?<![$\{])#.*)`;
const QUOTED = raw`"[^"\n]*"|'[^'\n]*'|${'`[^`]*`'}`;
/** Arguments, with two further levels of brackets in them. */
const ARGUMENTS = raw`\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)`;

const LANGUAGES: Language[] = [
  {
    extensions: ['js', 'jsx', 'mjs', 'cjs', 'ts', 'tsx', 'mts', 'cts'],
    foundBy: 'folder',
    literal: re(SLASH_COMMENT, DOUBLE, SINGLE, BACKTICK, REGEX),
    declaration: re(
      raw`\b(?=[a-zD])(?<=(?:^|[;{>]|await)[ \t]*)(?:(?<group>[xf]?describe|x?context|suite|test\.describe)|[xf]?it|x?test|specify|Deno\.test|t\.test)` +
        raw`(?:\.(?:skip|only|todo|failing|fails|fixme|ignore|concurrent|serial|(?:each|for|skipIf|runIf)(?:${ARGUMENTS}|${BACKTICK}|\s+)))*` +
        raw`\(\s*(?<name>${QUOTED}|(?<=describe[.\w]*\()[\w.]+)(?:\s*,\s*\{[^{}]*\})?`,
    ),
    skipMark:
      /^x|\.(skip|todo|failing|fails|fixme|ignore)\b|\.skipIf\(true\)|\.runIf\(false\)|\b(skip|todo|ignore): *(true\b|['"`])/,
    skipStatement:
      /^(this|t|ctx|context)\.(skip|todo)\((['"`] *['"`])?\)|^test\.(skip|fixme)\((\)|true\b)|^pending\(['"`]/,
    focusMark: /^f|\.only\b|\bonly: *true/,
    anySkip: /\.(skip|skipIf|runIf|todo|fixme)\b|\bskip:/g,
    assertion: /\b(expect|assert(\.\w+)*|t\.(is|not|ok|true|false|equal|deepEqual|throws))\(|\.should\b/g,
  },
  {
    extensions: ['py'],
    foundBy: 'name',
    literal: re(HASH_COMMENT, TRIPLE, TRIPLE.replaceAll('"', "'"), DOUBLE, SINGLE),
    declaration: re(raw`\b(?:(?<group>class) |(?:async )?def (?=test))(?<name>\w+)`),
    skipMark:
      /@(\w+\.)*(skip\b|expectedFailure|xfail(?!\(\s*(?!reason|strict|raises|run|True)[\w(])|skip[iI]f\(\s*True|skipUnless\(\s*False)/,
    skipStatement:
      /^(pytest\.(skip|xfail)\(|self\.skipTest\(|raise (unittest\.)?SkipTest|pytestmark *=.*\.(skip|xfail)\b|__test__ *= *False)/,
    anySkip: /\b(skip|skip[iI]f|skipUnless|skipTest|SkipTest|importorskip|xfail)\(/g,
    assertion: /\bassert\w*|\bpytest\.raises\b/g,
  },
  {
    extensions: ['go'],
    foundBy: 'name',
    literal: re(SLASH_COMMENT, DOUBLE, CHARACTER, '`[^`]*`'),
    declaration: re(raw`^func (?:\([^()]*\) )?(?<name>(?:Test(?!Main\b)|Fuzz)\w*)\(`),
    skipMark: /^\/\/(go:build| \+build) ignore$/m,
    skipStatement: /^(\w+|\w+\.T\(\))\.Skip(f|Now)?\(/,
    anySkip: /\.Skip(f|Now)?\(/g,
    assertion: /\bt\.(Error|Fatal|Fail)\w*\(|\b(assert|require)\.\w+\(/g,
  },
  {
    extensions: ['rs'],
    foundBy: 'content',
    literal: re(
      SLASH_COMMENT,
      raw`\br(?<fence>#*)"[^]*?(?:"\k<fence>|${END})`,
      CHARACTER,
      raw`${UNESCAPED}"(?:[^"\\]|\\[^])*"`,
    ),
    declaration: re(raw`#\[(?:\w+::)*(?:test|rstest|test_case)\b[^{};]{0,500}?\bfn (?<name>\w+)`),
    skipMark: /#\[ignore\b|#\[cfg\((any\(\)|false)\)\]/,
    anySkip: /#\[(cfg_attr\(.{0,200})?ignore\b/g,
    assertion: /\bassert\w*!/g,
  },
  {
    extensions: ['java', 'kt'],
    foundBy: 'content',
    literal: re(SLASH_COMMENT, TRIPLE, DOUBLE, CHARACTER),
    declaration: re(
      raw`(?:(?<group>\bclass) |@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest)\b[^;]{0,800}?\b(?:void|fun) |\bpublic void (?=test\w*\(\)))` +
        '(?<name>\\w+|`[^`\\n]+`)',
    ),
    skipMark: /@([\w.]+\.)?(Disabled|Ignore)\b|\benabled *= *false/,
    skipStatement: /^(\w+\.)?assume(True\(false|False\(true)/,
    anySkip: /@(Disabled|Enabled|Ignore)\w*|\bassume\w+\(/g,
    assertion: /\b(assert\w*|verify|fail)\(/g,
  },
  {
    extensions: ['cs'],
    foundBy: 'content',
    literal: re(SLASH_COMMENT, TRIPLE, DOUBLE, CHARACTER),
    declaration: re(
      raw`(?:(?<group>\bclass) |\[(?:Fact|Theory|Test|TestCase|TestMethod|DataTestMethod)\b[^;]{0,800}?\b(?:void|Task) )(?<name>\w+)`,
    ),
    skipMark: /[[,] *(Ignore|Explicit) *[\](,]|\b(Fact|Theory)\([^)]*\bSkip *=/,
    skipStatement: /^Assert\.(Ignore|Inconclusive|Skip)\(/,
    anySkip: /\bSkip(When|Unless|\.If\w*| *=)|\bIgnore\b/g,
    assertion: /\b\w*Assert\.\w+|\.Should\w*\(/g,
  },
  {
    extensions: ['rb'],
    foundBy: 'name',
    literal: re(raw`(?<comment>#.*|^=begin[^]*?(?:^=end|${END}))`, DOUBLE, SINGLE),
    declaration: re(
      raw`(?<![\w.])(?:(?<group>(?:RSpec\.)?[xf]?(?:describe|context))[ (]|[xf]?(?:it|specify|scenario|test)[ (](?=["'])|def (?=test_))` +
        raw`(?<name>"[^"\n]*"|'[^'\n]*'|[\w:]+)(?:,.*)?`,
    ),
    skipMark: /^(RSpec\.)?x|, *(:(skip|pending)\b|(skip|pending): *(true|['"]))/,
    skipStatement: /^(skip|pending|omit)($|[ (] *['"](?!.*\b(if|unless)\b))/,
    focusMark: /^(RSpec\.)?f|, *(:focus\b|focus: *true)/,
    anySkip: /\b(skip|pending|omit)\b/g,
    assertion: /\b(expect|is_expected|assert\w*|refute\w*|must_\w+|should)\b/g,
  },
  {
    extensions: ['bats', 'sh', 'bash'],
    foundBy: 'folder',
    literal: re(HASH_COMMENT, DOUBLE, SINGLE),
    declaration: re(
      raw`(?:@test |\b[xf]?It (?=["'])|^(?:function )?(?=test\w+ *\(\)))(?<name>"[^"\n]*"|'[^'\n]*'|\w+)`,
    ),
    skipMark: /^x/,
    skipStatement: /^(skip|Skip|Pending)($| +['"])|^startSkipping$/,
    focusMark: /^fIt/,
    anySkip: /\b(skip|Skip|startSkipping)\b/g,
    assertion: /\b(assert\w*|refute\w*|should)\b|^[ \t]*\[\[? /gm,
  },
];

/** Its cases cannot be told apart, but its files can still be counted and followed. */
const UNKNOWN: Language = {
  extensions: [],
  foundBy: 'name',
  literal: re(SLASH_COMMENT, DOUBLE),
  declaration: re('(?!)'),
  skipMark: /(?!)/,
  anySkip: /skip/gi,
  assertion: /assert|expect/gi,
};

export function languageOf(path: string): Language {
  const extension = posix.extname(path).slice(1);
  return LANGUAGES.find(({ extensions }) => extensions.includes(extension)) ?? UNKNOWN;
}
