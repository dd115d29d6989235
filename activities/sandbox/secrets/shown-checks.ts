import type { Redact } from './redact.js';
import { redactTyped } from './typed.js';

/** Checks as their results name them. Two that differ only in a secret are numbered, so that each has its own result. */
export function shownChecks(checks: readonly string[], redact: Redact): string[] {
  const shown = checks.map((check) => redactTyped(redact(check)));
  return shown.map((text, at) => (checks[shown.indexOf(text)] === checks[at] ? text : `${text} # ${at + 1}`));
}
