import type { ProjectContext } from '../journal/entries.js';
import type { Shell } from '../sandbox/shell/types.js';
import type { Settings } from '../store/settings.js';

const INSTRUCTIONS =
  'for f in AGENTS.md CLAUDE.md; do if [ -f "$f" ]; then echo "From $PWD/$f:"; cat "$f"; break; fi; done';
const UNCOMMITTED = `git --no-optional-locks status --short 2>/dev/null | awk 'NR <= 60; END { if (NR > 60) print "and " NR - 60 " more" }'`;

/** Reads the project from inside the sandbox, so that a symlink or git's config cannot lead to a hidden file. */
export async function readProjectContext(
  shell: Shell,
  settings: Pick<Settings, 'workspace' | 'cwd'>,
  signal: AbortSignal,
): Promise<ProjectContext> {
  const run = async (command: string, cwd: string): Promise<string> => {
    const { output } = await shell.run({ command, by: 'model', cwd, outside: false, timeoutMs: 30_000, signal });
    return output.replaceAll('\ufeff', '').trimEnd();
  };
  const instructions = [];
  for (const folder of new Set([settings.workspace, settings.cwd])) instructions.push(await run(INSTRUCTIONS, folder));
  return { instructions: instructions.filter(Boolean).join('\n\n'), uncommitted: await run(UNCOMMITTED, settings.cwd) };
}
