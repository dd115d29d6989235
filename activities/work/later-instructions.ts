import type { Journal } from '../journal/journal.js';
import { loadedFrom, loadLater } from '../sandbox/instructions/load.js';
import { render } from '../sandbox/instructions/render.js';
import type { SandboxPolicy } from '../sandbox/shell/types.js';

/** Gives the model, as a message, the instructions of the places where it has just worked for the first time. */
export async function giveLaterInstructions(journal: Journal, policy: SandboxPolicy): Promise<void> {
  const { visited, loaded } = journal.state.instructions;
  const found = await loadLater(policy, [...visited], loaded);
  if (!found) return;
  const text = `<project_instructions>\nThese also apply, each to its own folder or paths.\n\n${render(found)}\n</project_instructions>`;
  journal.append({ type: 'message', role: 'work', text, loaded: loadedFrom(found) });
}
