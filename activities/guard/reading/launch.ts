import type { Call, Remote, ScriptFile, Word } from './call.js';

/** Something that a call starts in its turn. */
export interface Launch {
  /** Shell code, or the words of one command. */
  run: string | Word[];
  /** The call does nothing but start this. */
  replaces?: boolean;
  /** It shares its caller's folder and variables, as under `source`. */
  sameShell?: boolean;
  cwd?: Word;
  variables?: [name: string, value: Word][];
  arguments?: Word[];
  stdin?: readonly Call[];
  script?: ScriptFile;
  place?: Remote;
}
