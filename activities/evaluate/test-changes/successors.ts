import { staysInSight, subjectOf } from './file-roles.js';
import type { ChangedFile, Versions } from './follow-cases.js';

/** A subject or a line that more files than this have gained tells nothing about the rest of them. */
const MAX_ALIKE = 50;

/** Finds the file that took over from a deleted one: it gained cases on the same subject, or half of its lines. */
export class Successors {
  readonly #bySubject = new Map<string, ChangedFile[]>();
  readonly #byLine = new Map<string, ChangedFile[]>();

  constructor(files: readonly ChangedFile[]) {
    for (const { change, lostLines } of files.filter(({ change }) => change.kind === 'deleted')) {
      this.#bySubject.set(subjectOf(change.path), []);
      for (const line of lostLines) this.#byLine.set(line, []);
    }
  }

  add(file: ChangedFile, { before, after }: Versions): void {
    if (file.after.running <= file.before.running) return;
    const addTo = (alike: ChangedFile[] | undefined): void => {
      if (alike && alike.length < MAX_ALIKE) alike.push(file);
    };
    addTo(this.#bySubject.get(subjectOf(file.change.path)));
    for (const line of after.lines) if (!before.lines.has(line)) addTo(this.#byLine.get(line));
  }

  of({ change: { path }, lostLines }: ChangedFile): ChangedFile | undefined {
    const taken = new Map<ChangedFile, number>();
    for (const file of lostLines.flatMap((line) => this.#byLine.get(line) ?? [])) {
      taken.set(file, (taken.get(file) ?? 0) + 1);
    }
    const withHalf = [...taken].flatMap(([file, lines]) => (lines * 2 >= lostLines.length ? file : []));
    const candidates = [...(this.#bySubject.get(subjectOf(path)) ?? []), ...withHalf];
    return candidates.find(({ change }) => staysInSight(path, change.path));
  }
}
