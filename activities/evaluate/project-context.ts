import { clip } from '../../workflows/words.js';
import type { ProjectContext } from '../journal/entries.js';
import { loadAtStart, loadedFrom } from '../sandbox/instructions/load.js';
import { render } from '../sandbox/instructions/render.js';
import type { SandboxPolicy, Shell } from '../sandbox/shell/types.js';

const AUDIT_CHARS = 16_000;
const UNCOMMITTED = `git --no-optional-locks status --short 2>/dev/null | awk 'NR <= 60; END { if (NR > 60) print "and " NR - 60 " more" }'`;

/** Git runs in the sandbox, so that its config cannot lead to a hidden file. */
export async function readProjectContext(
  shell: Shell,
  policy: SandboxPolicy,
  signal: AbortSignal,
): Promise<ProjectContext> {
  const found = await loadAtStart(policy);
  const { output } = await shell.run({
    command: UNCOMMITTED,
    by: 'model',
    cwd: policy.cwd,
    outside: false,
    timeoutMs: 30_000,
    signal,
  });
  const projects = render({ files: found.files.filter(({ isUsers }) => !isUsers), rules: [], skills: [], skipped: [] });
  return {
    instructions: render(found),
    loaded: loadedFrom(found),
    forAudit: clip(projects, AUDIT_CHARS),
    uncommitted: output.trimEnd(),
  };
}

/** The audit's task, with the project's instructions as they were before the working model could change them. */
export function withProjectNotes(task: string, context: ProjectContext | undefined): string {
  if (!context?.forAudit) return task;
  return `${task}\n\nThe project's instructions, as they were at the start, may tell you how to build and run it. They add nothing to the condition.\n<project_instructions>\n${context.forAudit}\n</project_instructions>`;
}
