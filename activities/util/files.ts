import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { sep } from 'node:path';

/** Undefined when the file does not exist. The caller vouches for the type: use it on our own files only. */
export function readJson<T>(path: string): T | undefined {
  try {
    return JSON.parse(readFileSync(path, 'utf8')) as T;
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** Readers see the old content or the new, never a part. `flush` makes that hold through a power cut too. */
export function writeJson(path: string, value: unknown, { flush = false } = {}): void {
  const draft = `${path}.${process.pid}.draft`;
  try {
    writeFileSync(draft, JSON.stringify(value), { mode: 0o600, flush });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** Whether `path` is `folder` or lies below it. Both must be absolute and normal. */
export function isWithin(folder: string, path: string): boolean {
  const endsAtName = path.length === folder.length || path[folder.length] === sep || folder.endsWith(sep);
  return endsAtName && path.startsWith(folder);
}

/** By git's rule. */
export function isBinary(content: Buffer): boolean {
  return content.subarray(0, 8000).includes(0);
}

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

export function errorMessage(error: unknown): string {
  return (error as Error | undefined)?.message ?? String(error);
}
