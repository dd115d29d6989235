/**
 * A path with one character a byte. A file's name need not be UTF-8, and only this form leads back to the same file.
 * It also sorts as git sorts.
 */
export type RawPath = string;

const NOT_ASCII = /[\u0080-\uffff]/;

export function toRaw(text: string): RawPath {
  return NOT_ASCII.test(text) ? Buffer.from(text).toString('latin1') : text;
}

export function toText(path: RawPath): string {
  return onDisk(path).toString();
}

/** The form that `node:fs` takes. */
export function onDisk(path: RawPath): string | Buffer {
  return NOT_ASCII.test(path) ? Buffer.from(path, 'latin1') : path;
}

export function below(folder: RawPath, name: RawPath): RawPath {
  return folder && name ? `${folder}/${name}` : folder || name;
}

/** `a/b/c` gives `a` and `a/b`. */
export function parentsOf(path: RawPath): RawPath[] {
  return Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index));
}

/** Whether the path, or a folder above it, is among `paths`. */
export function covers(paths: ReadonlySet<RawPath>, path: RawPath): boolean {
  return paths.size > 0 && (paths.has(path) || parentsOf(path).some((parent) => paths.has(parent)));
}
