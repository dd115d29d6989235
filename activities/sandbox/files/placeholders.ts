import type { FileAccess } from './access.js';

/**
 * The model reads a placeholder where there is a secret, and must not write that anywhere as if it were the value.
 * It may add the placeholder only to a file that already contains that text, and no secret that is shown as it.
 */
export function refusePlaceholders(before: string, after: string, { secrets }: FileAccess): void {
  const written = secrets.placeholdersIn(after);
  if (written.length === 0) return;
  const asRead = secrets.redact(before);
  for (const placeholder of new Set(written)) {
    const countIn = (text: string): number => text.split(placeholder).length - 1;
    const real = countIn(before);
    if (countIn(after) <= real) continue;
    if (countIn(asRead) > real)
      throw new Error(
        `${placeholder} stands for a secret in this file, which this would destroy. Edit around it instead.`,
      );
    if (real === 0) {
      throw new Error(
        `${placeholder} stands for a secret that you are not shown, so nothing was written. Have the code read the value from its variable or env file.`,
      );
    }
  }
}
