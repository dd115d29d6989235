import type { Survey } from '../journal/entries.js';
import type { Session } from '../session/session.js';

const INSTRUCTIONS =
  'for f in AGENTS.md CLAUDE.md; do if [ -f "$f" ]; then echo "From $PWD/$f:"; cat "$f"; break; fi; done';
const UNCOMMITTED = `git --no-optional-locks status --short 2>/dev/null | awk 'NR <= 60; END { if (NR > 60) print "and " NR - 60 " more" }'`;

/** Looks at the project from inside the sandbox, where neither a symlink nor git's config can reach past its bounds. */
export async function survey({ shell, terms, signal }: Session): Promise<Survey> {
  const run = async (command: string, cwd: string): Promise<string> => {
    const { output } = await shell.run({ command, by: 'model', cwd, outside: false, timeoutMs: 30_000, signal });
    return output.replaceAll('\ufeff', '').trimEnd();
  };
  const instructions = [];
  for (const folder of new Set([terms.workspace, terms.cwd])) instructions.push(await run(INSTRUCTIONS, folder));
  return { instructions: instructions.filter(Boolean).join('\n\n'), uncommitted: await run(UNCOMMITTED, terms.cwd) };
}
