// The model sees an env file with placeholders. When it changes the file, the real lines are put back.
import { type EnvEntry, joinEntries, parseEnvFile } from '../secrets/env-file.js';
import type { Redact } from '../secrets/redact.js';
import { lineRedactor } from '../secrets/tokens.js';
import { noticeFor } from '../secrets/withheld.js';

/** Picks the entries of a file that commands do not get. */
export type PickWithheld = (entries: EnvEntry[]) => EnvEntry[];

export class EnvLines {
  private readonly entries: EnvEntry[];
  readonly withheld: EnvEntry[];

  constructor(
    content: string,
    private readonly redact: Redact,
    private readonly pickWithheld: PickWithheld,
  ) {
    this.entries = parseEnvFile(content);
    this.withheld = pickWithheld(this.entries);
  }

  /** The file as `read` shows it. */
  get shown(): string {
    return joinEntries(this.entries.map((entry) => ({ ...entry, text: this.asRead(entry) })));
  }

  /** The model's version of the file, with its secrets back. Withheld entries that it left out are added at the end. */
  restore(content: string): { text: string; added: string[] } {
    const hidden = this.hiddenEntries();
    const used = new Set<EnvEntry>();
    const entries = parseEnvFile(content).map((entry) => {
      const original = hidden.get(keyOf(entry.text))?.find((candidate) => !used.has(candidate));
      if (!original) return entry;
      used.add(original);
      return { ...original, ending: entry.ending };
    });
    const missing = this.withheld.filter((entry) => !used.has(entry));
    this.refuseNewValue(entries, missing);

    const ending = entries[0]?.ending || '\n';
    const body = joinEntries(entries);
    const tail = missing.map(({ text }) => text + ending).join('');
    const text = tail && /[^\r\n]$/.test(body) ? body + ending + tail : body + tail;
    this.refuseExposure(text);
    return { text, added: missing.map(({ name }) => name) };
  }

  /** Each is listed under both forms that the model may have seen: from `read`, and from a command's output. */
  private hiddenEntries(): Map<string, EnvEntry[]> {
    const withheld = new Set(this.withheld);
    const hidden = new Map<string, EnvEntry[]>();
    for (const entry of this.entries) {
      const views = [this.asRead(entry), this.redact(entry.text)];
      const known = withheld.has(entry)
        ? [...views, noticeFor(entry), entry.text]
        : views.filter((v) => v !== entry.text);
      for (const key of new Set(known.map(keyOf))) hidden.set(key, [...(hidden.get(key) ?? []), entry]);
    }
    return hidden;
  }

  private asRead({ text }: EnvEntry): string {
    return text.replace(/[^\r\n]+/g, lineRedactor(this.redact));
  }

  private refuseNewValue(entries: readonly EnvEntry[], missing: readonly EnvEntry[]): void {
    const before = new Set(this.entries.map(({ text }) => keyOf(text)));
    const assigned = new Set(
      entries.flatMap(({ name, isActive, text }) => (isActive && !before.has(keyOf(text)) ? name : [])),
    );
    const replaced = missing.find(({ name, isActive }) => isActive && assigned.has(name));
    if (replaced) throw new Error(cannotChange(replaced.name));
  }

  /** A password is withheld because of the host beside it, so a change to another line could let it out. */
  private refuseExposure(text: string): void {
    const still = new Set(this.pickWithheld(parseEnvFile(text)).map((entry) => keyOf(entry.text)));
    const exposed = this.withheld.find((entry) => !still.has(keyOf(entry.text)));
    if (exposed) throw new Error(cannotChange(exposed.name));
  }
}

export function cannotChange(name: string): string {
  return `${name} opens a real account of the user's, so its line, and the host that it is for, must stay as they are. Nothing was written. Change only other lines, or set ${name} for one command.`;
}

const keyOf = (text: string): string => text.replaceAll('\r', '').trim();
