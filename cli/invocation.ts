import type { Location } from './goals/find.js';
import type { Flags } from './settings/catalog.js';

/** What a command is called with. `args` are its positional arguments, in the order of its usage line. */
export interface Invocation<Own = object> extends Location {
  args: (string | undefined)[];
  /** Of all commands, with their aliases. */
  commandNames: string[];
  options: Own & Flags & { json?: boolean };
}

/** Resolves to the exit code; nothing means 0. */
export type Handler = (invocation: Invocation<never>) => Promise<number | void>;
