import { createReadStream } from 'node:fs';
import { errorCode, errorMessage } from '../../activities/util/files.js';
import { UserError } from '../../activities/util/user-error.js';

/** The text of a UTF-8 file, or of stdin for `-`, with plain line ends. Reading stops as soon as it is too long. */
export async function readText(path: string, mostBytes: number): Promise<string> {
  const name = path === '-' ? 'The input' : path;
  const notText = new UserError(`${name} is not UTF-8 text. Save it as UTF-8.`);
  let bytes = Buffer.alloc(0);
  try {
    for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
      bytes = Buffer.concat([bytes, chunk]);
      if (bytes.length > mostBytes) throw new UserError(`${name} is too long: it has over ${mostBytes} bytes.`);
    }
    if (bytes.includes(0)) throw notText;
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
  } catch (error) {
    if (error instanceof UserError) throw error;
    if (errorCode(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA') throw notText;
    throw new UserError(
      `Cannot read ${name}: ${errorCode(error) === 'ENOENT' ? 'there is no such file' : errorMessage(error)}.`,
    );
  }
}
