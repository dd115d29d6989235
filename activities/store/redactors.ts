import { KnownSecrets } from '../sandbox/secrets/known-secrets.js';
import type { Redact } from '../sandbox/secrets/redact.js';
import { redactTyped } from '../sandbox/secrets/typed.js';
import { redactor } from '../sandbox/secrets/variables.js';
import { attempt } from '../util/inspect.js';
import { readActions } from './actions.js';
import type { GoalFolder } from './goal-folder.js';

/** Hides the secrets of the workspace's env files, of the commands that the user has typed so far, and of the caller. */
export function redactorFor(folder: GoalFolder, env = folder.readCaller()?.env ?? {}): Redact {
  const actions = attempt(() => readActions(folder.path)) ?? [];
  if (actions[0]?.kind !== 'start') return redactor(env);
  const secrets = new KnownSecrets(env, actions[0].settings.workspace);
  for (const action of actions) {
    const {
      checks = [],
      allow = [],
      notify,
      setup,
    } = action.kind === 'start' ? action.settings : 'changes' in action ? action.changes : {};
    for (const command of [...checks, ...allow, notify ?? '', setup ?? '']) secrets.addTyped(command);
  }
  return secrets.redact;
}

/** For people and Temporal. It also hides whatever stands where a command line takes a secret. */
export function strictly(redact: Redact): Redact {
  return (text) => redactTyped(redact(text));
}
