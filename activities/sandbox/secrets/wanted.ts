// Which withheld variables a check seems to need.
import type { Environment } from '../../util/environment.js';
import { placeholderFor } from './placeholder.js';
import { secretNames, withoutModelKey } from './variables.js';

/** The secret variables that `--env` could let in. The model key is never one of them. */
export function withheldVariables(env: Environment, passEnv: readonly string[]): string[] {
  const keyless = withoutModelKey(env);
  return secretNames(env).filter((name) => name in keyless && !passEnv.includes(name));
}

/** The names that stand in the text as whole words. The placeholder of a redacted value does not count. */
export function namedIn(text: string, names: readonly string[]): string[] {
  return [...new Set(names)].filter(
    (name) => text.includes(name) && text.replaceAll(placeholderFor(name), '').split(/\W+/).includes(name),
  );
}
