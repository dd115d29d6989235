// Reads an image on stdin, and prints it as the API takes it. It is a process of its own, so that a file which crashes the
// decoder or exhausts memory costs only this one read, and so that the worker never loads the decoder.
import { buffer } from 'node:stream/consumers';
import sharp, { type Sharp } from 'sharp';

export interface Converted {
  width: number;
  height: number;
  isAnimated: boolean;
  /** How many parts the whole image has, from top to bottom. */
  total: number;
  /** Those that were asked for. `data` is base64. */
  parts: { format: 'png' | 'jpeg'; width: number; height: number; data: string }[];
}

/** The API refuses a longer edge once a request holds more than 20 images. */
const MAX_EDGE = 2000;
/** The API would scale a larger image down itself. */
const MAX_PIXELS = 3_600_000;
const PART_HEIGHT = MAX_PIXELS / MAX_EDGE;
/** Text in a taller image would be too small to read if it were scaled to fit. */
const MAX_UNCUT_HEIGHT = MAX_EDGE * 1.5;
const WANTED_BYTES = 1 << 20;
const JPEG_QUALITIES = [85, 60, 30];

async function convert(bytes: Buffer, first: number, count: number): Promise<Converted> {
  const image = sharp(bytes, { autoOrient: true, failOn: 'error' });
  const { autoOrient, pages = 1 } = await image.metadata();
  const { width, height } = autoOrient;
  const fittedHeight = height * Math.min(1, MAX_EDGE / width);
  const total = fittedHeight <= MAX_UNCUT_HEIGHT ? 1 : Math.ceil(fittedHeight / PART_HEIGHT);
  const topOf = (part: number): number => Math.round((height * (part - 1)) / total);
  const parts: Converted['parts'] = [];
  for (let part = first; part < first + count && part <= total; part++) {
    const rows = topOf(part + 1) - topOf(part);
    const scale = Math.min(1, MAX_EDGE / width, MAX_EDGE / rows, Math.sqrt(MAX_PIXELS / (width * rows)));
    const scaled = (pixels: number): number => Math.max(1, Math.round(pixels * scale));
    const size = { width: scaled(width), height: scaled(rows) };
    const cut = image.clone().extract({ left: 0, top: topOf(part), width, height: rows });
    parts.push({ ...size, ...(await encode(cut.resize({ ...size, fit: 'fill' }))) });
  }
  return { width, height, isAnimated: pages > 1, total, parts };
}

/** PNG keeps text and colours exact. A photograph is too large that way. */
async function encode(image: Sharp): Promise<{ format: 'png' | 'jpeg'; data: string }> {
  let format: 'png' | 'jpeg' = 'png';
  let data = await image.clone().png().toBuffer();
  for (const quality of JPEG_QUALITIES) {
    if (data.length <= WANTED_BYTES) break;
    format = 'jpeg';
    data = await image.clone().flatten({ background: 'white' }).jpeg({ quality }).toBuffer();
  }
  return { format, data: data.toString('base64') };
}

try {
  const [first = 1, count = 1] = process.argv.slice(2).map(Number);
  process.stdout.write(JSON.stringify(await convert(await buffer(process.stdin), first, count)));
} catch (error) {
  process.stderr.write((error as Error).message);
  process.exitCode = 1;
}
