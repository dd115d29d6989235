import sharp, { type Sharp } from 'sharp';

export const picture = (width: number, height: number, background = 'navy'): Sharp =>
  sharp({ create: { width, height, channels: 3, background } });

/** The red, green and blue of an image's first pixel. */
export async function colourOf(bytes: Buffer): Promise<number[]> {
  return [...(await sharp(bytes).raw().toBuffer()).subarray(0, 3)];
}
