import type { Environment } from '../../util/environment.js';
import { publicNamesIn, secretsInVariables } from './variables.js';
import { entriesIn } from '../../util/inspect.js';
import { type EnvFile, secretFilesIn } from './env-files.js';
import { secretsInEnvFile } from './env-secrets.js';
import { placeholderFor, placeholdersIn, UNNAMED } from './placeholder.js';
import { type Redact, redactorOf } from './redact.js';
import type { Secret } from './secret.js';
import { isKeyFileName, privateKeyLines } from './tokens.js';
import { typedSecrets } from './typed.js';

/** Redaction is asked for often, so it looks at the disk at most this often. Commands and file tools look each time. */
const MAX_AGE_MS = 100;

/** The secrets of the user's variables, env files, key files and typed commands. One that was changed or removed stays known. */
export class KnownSecrets {
  private readonly secrets = new Map<string, Secret>();
  private readonly placeholders = new Set<string>(Object.values(UNNAMED).map(placeholderFor));
  private publicNames = new Set<string>();
  private files: readonly EnvFile[] | undefined;
  private current: Redact | undefined;

  constructor(
    private readonly env: Environment,
    private readonly workspace: string,
  ) {}

  readonly redact: Redact = (text) => {
    this.refresh(MAX_AGE_MS);
    this.current ??= redactorOf([...this.secrets.values()], this.publicNames);
    return this.current(text);
  };

  /** Takes in files that are new or have changed. */
  refresh(maxAgeMs = 0): void {
    const files = secretFilesIn(this.workspace, maxAgeMs);
    if (files === this.files) return;
    if (!this.files) this.add(secretsInVariables(this.env));
    this.files = files;
    for (const { name, entries, bytes } of files) {
      this.add(secretsInEnvFile(name, entries));
      // `tail` and `grep` print a key's lines without the header that it is otherwise known by.
      if (isKeyFileName(name))
        this.add(privateKeyLines(bytes.toString()).map((text) => ({ name: UNNAMED.privateKey, text })));
    }
    const settings = files.flatMap(({ entries }) => entries.map(({ name, value }) => [name, value] as const));
    this.publicNames = publicNamesIn([...Object.entries(this.env), ...settings, ['PWD', this.workspace]]);
    if (this.secrets.size > 0) for (const { name } of entriesIn(this.workspace)) this.publicNames.add(name);
    this.current = undefined;
  }

  addTyped(command: string): void {
    this.add(typedSecrets(command));
  }

  /** The placeholders in a text that redaction could have put there. Any other is ordinary text. */
  placeholdersIn(text: string): string[] {
    const found = placeholdersIn(text);
    if (found.length > 0) this.refresh(MAX_AGE_MS);
    return found.filter((placeholder) => this.placeholders.has(placeholder));
  }

  private add(secrets: readonly Secret[]): void {
    for (const secret of secrets) {
      const isNamedAlready = this.secrets.has(secret.text) && secret.name === UNNAMED.typed;
      if (!isNamedAlready) this.secrets.set(secret.text, secret);
      this.placeholders.add(placeholderFor(secret.name));
      this.current = undefined;
    }
  }
}
