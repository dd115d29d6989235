export interface Result {
  /** A `note` does not keep a goal from starting. */
  status: 'ok' | 'note' | 'problem';
  detail: string;
  /** How to fix it. The name is part of `doctor --json`. */
  mend: string | null;
  /** One line to paste that fixes it. */
  command?: string;
}

export const ok = (detail: string): Result => ({ status: 'ok', detail, mend: null });
export const note = (detail: string, fix: string): Result => ({ status: 'note', detail, mend: fix });
export const problem = (detail: string, fix: string | null = null): Result => ({
  status: 'problem',
  detail,
  mend: fix,
});
