import { createCipheriv } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { APIError } from '@anthropic-ai/sdk';
import { afterAll, expect, test } from '@jest/globals';
import sharp from 'sharp';
import { textOf } from '../../../activities/journal/conversation.js';
import { ImageStore, imagesIn } from '../../../activities/journal/image-store.js';
import { JournalState } from '../../../activities/journal/state.js';
import { classify } from '../../../activities/model/faults.js';
import { fitImages, isNearlyFullOfImages } from '../../../activities/tools/images/fit-images.js';
// The built one, since it starts the converter that lies beside it.
import { imageShower } from '../../../activities/tools/images/show-image.js';
import { NO_ROLE_USAGE } from '../../../workflows/state/goal.js';
import { decodeImages, imageFaults } from '../../support/model/images.js';
import { colourOf, picture } from '../../support/pictures.js';

const folder = mkdtempSync(join(tmpdir(), 'goal-images-'));
afterAll(() => rmSync(folder, { recursive: true }));
const store = new ImageStore(folder);
const show = imageShower(store, new AbortController().signal);
const sizesIn = ({ content }) => imagesIn(content).map(({ width, height }) => `${width}x${height}`);

test.concurrent.each([
  ['GIF', picture(30, 20).gif(), '30x20'],
  ['WebP', picture(9000, 2).webp(), '2000x1'],
  ['JPEG', picture(30, 20).withMetadata({ orientation: 6 }).jpeg(), '20x30'],
])('a %s is shown upright and within the limits', async (format, image, size) => {
  const result = await show(await image.toBuffer(), 'a.txt');
  expect(textOf(result.content)).toContain(`a.txt is a ${format} image`);
  expect(sizesIn(result)).toEqual([size]);
});

test('a tall screenshot is cut into parts that keep their width, and the offset reaches its end', async () => {
  const tall = await picture(400, 100).extend({ bottom: 8900, background: 'red' }).png().toBuffer();
  const [start, end] = await Promise.all([show(tall, 'page'), show(tall, 'page', { offset: 5 })]);
  expect(sizesIn(start)).toEqual(['400x1800', '400x1800', '400x1800']);
  expect(textOf(start.content)).toMatch(/5 parts.*Shown: 1 to 3.*offset 4/);
  const colours = [start, end].map(({ content }) => colourOf(readFileSync(join(folder, imagesIn(content)[0].id))));
  expect(await Promise.all(colours)).toEqual([
    [0, 0, 128],
    [255, 0, 0],
  ]);
});

test('an image that does not compress is still made small', async () => {
  const noise = createCipheriv('aes-128-ctr', Buffer.alloc(16), Buffer.alloc(16)).update(Buffer.alloc(3_000_000));
  const bytes = await sharp(noise, { raw: { width: 1000, height: 1000, channels: 3 } })
    .png()
    .toBuffer();
  const [image] = imagesIn((await show(bytes, 'noise')).content);
  expect(image).toMatchObject({ format: 'jpeg', width: 1000 });
  expect(image.bytes).toBeLessThan(1 << 20);
});

test('an image whose file was deleted becomes a note', async () => {
  expect(await store.load({ id: 'gone.png', format: 'png' })).toMatchObject({ type: 'text' });
});

function conversationWith(image) {
  const state = new JournalState();
  const take = (entry) => state.take({ role: 'work', at: 0, ...entry });
  take({ type: 'conversation', topic: '', system: '', tools: [], text: 'go' });
  let calls = 0;
  const read = (isError = false) => {
    const content = [
      { type: 'text', text: 'a picture' },
      { type: 'image', width: 28, height: 28, bytes: 100, ...image },
    ];
    const result = fitImages(state, 'work', { content, isError });
    take({ type: 'result', id: `c${calls++}`, ...result, evidence: { id: `E${calls}`, current: true } });
    return imagesIn(result.content).length;
  };
  const reply = () => take({ type: 'reply', content: [], stop: 'calls', why: '', charge: NO_ROLE_USAGE });
  return { conversation: state.conversations.work, take, read, reply };
}

test.each([
  ['count', {}, 100],
  ['bytes', { bytes: 1 << 20 }, 16],
  ['tokens in one step', { width: 1400, height: 1400 }, 12],
])('a conversation takes no more images than a request can hold, by %s', (_, image, most) => {
  const { read } = conversationWith(image);
  expect(Array.from({ length: 120 }, () => read()).filter(Boolean)).toHaveLength(most);
});

test('images count by their pixels, call for a summary before they fill a request, and never go with an error', () => {
  const { conversation, read } = conversationWith({ width: 1280, height: 720, bytes: 7 << 20 });
  const before = conversation.estimatedTokens;
  read();
  expect(conversation.estimatedTokens - before - 46 * 26).toBeLessThan(40);
  expect(conversation.mostTokens('m')).toBe(conversation.uncountedBytes + 46 * 26);
  expect([isNearlyFullOfImages(conversation), read(true), read(), isNearlyFullOfImages(conversation)]).toEqual([
    false,
    0,
    1,
    true,
  ]);
});

test('images are given up after two refusals in a row, and those that were dropped prove nothing', () => {
  const { conversation, take, read, reply } = conversationWith({});
  const refuse = () => take({ type: 'fallback', fallback: 'drop_images', why: '' });
  const shown = [refuse, reply, refuse, refuse, reply].map((step) => [read(), step()][0]);
  expect(shown).toEqual([1, 1, 1, 1, 0]);
  expect(conversation.evidence.slice(0, 4).map(({ current }) => current)).toEqual([false, false, false, false]);
});

test.each([
  [500, 'image input is not supported', 'drop_images'],
  [404, 'No endpoints found that support image input', 'drop_images'],
  [400, 'content must be a string', 'drop_images'],
  [413, 'too large', 'drop_images'],
  [400, 'prompt is too long', 'shorten'],
  [429, 'too many images a minute', undefined],
])('a %i that says "%s" to a request with images leads to %s', (status, message, fallback) => {
  const error = APIError.generate(status, { error: { message } }, message, new Headers());
  expect(classify(error, 'work', 'm', true).fallback).toBe(fallback);
});

test('the scripted server refuses the images that the API refuses', async () => {
  const faultOf = async (bytes, { count = 1, media_type = 'image/png', is_error = false } = {}) => {
    const image = { type: 'image', source: { type: 'base64', media_type, data: bytes.toString('base64') } };
    const body = { messages: [{ content: [{ type: 'tool_result', is_error, content: Array(count).fill(image) }] }] };
    await decodeImages(body);
    return [...imageFaults(body)][0];
  };
  const wide = await picture(2001, 10).png().toBuffer();
  expect(await faultOf(wide, { count: 20 })).toBeUndefined();
  expect(await faultOf(wide, { count: 21 })).toContain('2000 pixels');
  expect(await faultOf(wide, { count: 101 })).toContain('too much media');
  expect(await faultOf(wide, { is_error: true })).toContain('is_error');
  expect(await faultOf(wide, { media_type: 'image/gif' })).toContain('media type');
  expect(await faultOf(wide.subarray(0, 100))).toBe('Could not process image');
  expect(await faultOf(Buffer.concat([wide], 4 << 20))).toContain('5 MB');
  expect(await faultOf(await picture(8001, 1).png().toBuffer())).toContain('8000 pixels');
});
