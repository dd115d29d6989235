import { join, relative } from 'node:path';
import { expect, test } from '@jest/globals';
import { loadAtStart } from '../../../activities/sandbox/instructions/load.js';
import { render } from '../../../activities/sandbox/instructions/render.js';
import { MODEL_KEY, put, scene } from './shell/scene.js';

function project(files: Record<string, string | Buffer>, links = 'true') {
  const place = scene();
  for (const [name, content] of Object.entries(files)) put(join(place.workspace, name), content);
  place.host(links);
  const load = async (changes = {}) => {
    const found = await loadAtStart(place.policy(changes));
    return { ...found, names: found.files.map(({ path }) => relative(place.workspace, path)), text: render(found) };
  };
  return { ...place, load };
}

test('files come in order, each once, in any encoding, with their imports four deep', async () => {
  const { load, workspace } = project(
    {
      '../user/.claude/CLAUDE.md': '@mine.md',
      '../user/.claude/mine.md': 'mine',
      'AGENTS.md': Buffer.from(
        '\ufeffcafé\r\nSee @1.md.\r\n\r\n`@no.md`\r\n```\r\n@no.md\r\n```\r\n<!-- @no.md -->',
        'utf16le',
      ),
      ...Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`${n}.md`, `@${n + 1}.md @AGENTS.md`])),
      'no.md': 'no',
      '.claude/CLAUDE.md': `${MODEL_KEY} @~/a\\ b.md`,
      '../user/a b.md': 'spaced',
      '.claude/rules/deep/all.md': 'always',
      '.claude/rules/ts.md': '\ufeff---\r\npaths: **/*.{ts,tsx}, lib/\r\n---\r\nlater',
      'CLAUDE.local.md': 'local',
      'app/AGENTS.md': 'app',
      'app/CLAUDE.md': 'app\n',
    },
    'ln -s AGENTS.md CLAUDE.md',
  );
  const { names, text, rules, skipped } = await load({ cwd: join(workspace, 'app') });
  expect(names.join()).toBe(
    '../user/.claude/CLAUDE.md,../user/.claude/mine.md,AGENTS.md,1.md,2.md,3.md,4.md,.claude/CLAUDE.md,../user/a b.md,.claude/rules/deep/all.md,CLAUDE.local.md,app/AGENTS.md',
  );
  expect(text).toContain(':\ncafé\nSee @1.md.');
  expect(text).not.toContain(MODEL_KEY);
  expect(rules).toMatchObject([{ globs: ['**/*.{ts,tsx}', 'lib'] }]);
  expect(skipped).toEqual([{ path: join(workspace, '5.md'), why: 'imports go at most 4 deep' }]);
});

test.each([true, false])('nothing in the workspace reaches a hidden file (sandbox: %s)', async (sandbox) => {
  const hidden = ['../user/.ssh/a.md', '../user/.claude/b.md', '../user/.npmrc', '.env'];
  const { load } = project(
    {
      ...Object.fromEntries(hidden.map((path) => [path, 'classified'])),
      'AGENTS.md': hidden.map((path) => `@${path}`).join(' '),
    },
    'ln -s ~/.ssh/a.md CLAUDE.md; mkdir .claude ~/.claude/rules; ln -s ~/.ssh .claude/rules; ln -s $PWD/AGENTS.md ~/.claude/CLAUDE.md; ln -s $PWD/CLAUDE.md ~/.claude/rules/a.md',
  );
  const { text, skipped } = await load({ sandbox });
  expect(text).not.toContain('classified');
  expect(skipped).toHaveLength(6);
});

test.each(['.claude', 'config', '../apart'])(
  "the user's skills in %s can be used, and the rest of it stays hidden",
  async (name) => {
    const { load, open, user, workspace } = project(
      {
        [`../user/${name}/skills/plain/SKILL.md`]: '---\ndescription: Use when: asked\n---\nPlain body',
        [`../user/${name}/skills/plain/.env`]: 'A=classified',
        [`../user/${name}/CLAUDE.md`]: 'My own words',
        [`../user/${name}/history.jsonl`]: 'classified',
        '../dotfiles/linked/SKILL.md': '---\nname: linked\ndescription: >\n  Two\n  lines\n---\nLinked body',
        '.claude/skills/manual/SKILL.md': '---\ndisable-model-invocation: true\n---\n',
      },
      `ln -s $PWD/../dotfiles/linked ~/${name}/skills/linked`,
    );
    const changes = { env: name !== '.claude' ? { CLAUDE_CONFIG_DIR: join(user, name) } : {} };
    const { skills, text } = await load(changes);
    expect(text).toContain('My own words');
    expect(skills.map((skill) => `${skill.name}: ${skill.description}`)).toEqual([
      'linked: Two lines',
      'plain: Use when: asked',
    ]);
    const { files, run } = open(changes);
    for (const { path } of skills) expect((await files.read({ path }, workspace)).text).toContain(' body');
    const { output } = await run(
      `cd ~/${name}; cat skills/*/SKILL.md history.jsonl skills/plain/.env; touch skills/plain/a`,
    );
    expect(output).toMatch(/Linked body.*Plain body.*Read-only/s);
    expect(output).not.toContain('classified');
  },
);
