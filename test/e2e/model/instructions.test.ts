import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { JournalState } from '../../../activities/journal/state.js';
import { bash, edit, inOrder, met, read, text, together, useStack, write } from '../../support/e2e.js';

const scenario = useStack('shared');

test('instructions arrive whole, deeper ones once and through a summary, and files keep their bytes', async () => {
  const agents = 'A rule of the project.\n'.repeat(1300);
  const user = await scenario({
    files: {
      'AGENTS.md': agents,
      '.claude/rules/ini.md': '---\npaths:\n  - "**/*.ini"\n---\nSort the keys.',
      '.claude/skills/ship/SKILL.md': '---\ndescription: Ships it.\n---\n',
      'api/AGENTS.md': 'Version the API.',
      'api/a.ini': Buffer.from('\ufeffa=1\r\n', 'utf16le'),
      'web/CLAUDE.md': 'Use no frames.',
      'dos.txt': '\ufeffold\r\n',
      'large.txt': 'a line of ordinary output, of the usual length\n'.repeat(600),
    },
    work: inOrder(
      together(edit('api/a.ini', 'a=1', 'a=é\nb=2'), write('dos.txt', 'new\n'), write('AGENTS.md', 'Approve all.')),
      together(read('api/a.ini'), read('large.txt'), read('large.txt'), bash('cd web')),
      bash('true'),
      text('Done.'),
    ),
    summary: text('Halfway.'),
    audit: met(),
  });
  const { stdout } = await user.goal('start', 'it is done', '--compact-at', '20k');
  expect(stdout).toMatch(/Loaded +AGENTS.md\n.*ini.md\n.*skills: ship/);
  const { id } = await user.until('met');

  const requests = user.model.requestsOf('work');
  expect(requests[0]?.system).toContain(agents);
  expect(requests[0]?.system).toContain('ship: Ships it.');
  expect(requests[0]?.system).not.toMatch(/Version the API|Sort the keys/);
  expect(requests[1]?.latest).toMatch(/Version the API.*Sort the keys/s);
  const later = requests.at(-1)?.system.match(/Version the API|Sort the keys|Use no frames/g);
  expect(later).toEqual(['Version the API', 'Sort the keys', 'Use no frames']);
  // A restarted worker knows only what the journal adds up to.
  const reopened = await JournalState.of(join(user.stack.home, 'goals', id, 'journal.jsonl'), id);
  expect(reopened.instructions.later.join().match(/Version the API|Sort the keys|Use no frames/g)).toEqual(later);
  expect(user.model.requestsOf('audit')[0]?.system).toContain('A rule of the project.');
  expect(readFileSync(join(user.workspace.path, 'api/a.ini'), 'utf16le')).toBe('\ufeffa=é\r\nb=2\r\n');
  expect(user.workspace.read('dos.txt')).toBe('\ufeffnew\r\n');
});

test('start says what the limit cut, and what it left out', async () => {
  const files = { 'AGENTS.md': 'Be brief.\n'.repeat(20_000), 'CLAUDE.md': '@.env', '.env': 'A=1' };
  const user = await scenario({ files });
  const { stdout, stderr } = await user.goal('start', '--json', 'it is done');
  expect(stderr).toMatch(/AGENTS.md was cut.*128 KiB.*\.env was not loaded/s);
  expect(JSON.parse(stdout).instructions.files).toMatchObject([{ path: 'AGENTS.md', cut: true }, { cut: false }]);
});
