/** The most instructions, in bytes, that are loaded at the start. As much again may be loaded later. */
export const LIMIT_BYTES = 128 * 1024;

interface InstructionFile {
  /** As it was found. */
  path: string;
  /** With every symlink followed. */
  real: string;
  isUsers: boolean;
  /** Redacted, and cut if the limit called for it. */
  text: string;
  /** Its size before any cut. */
  bytes: number;
  isCut: boolean;
}

/** A rule that is loaded once the model works on a path that matches. The globs start at `base`. */
export interface PathRule {
  path: string;
  isUsers: boolean;
  base: string;
  globs: string[];
}

interface Skill {
  name: string;
  description: string;
  /** Its SKILL.md, where the file tools can read it. */
  path: string;
}

export interface Instructions {
  files: InstructionFile[];
  rules: PathRule[];
  skills: Skill[];
  skipped: { path: string; why: string }[];
}

/** What has been loaded, as far as later loading needs to know. */
export interface Loaded {
  /** The files, skills and rules that must not be given again. */
  paths: string[];
  rules: PathRule[];
  bytes: number;
}
