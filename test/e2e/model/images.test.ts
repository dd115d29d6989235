import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { colourOf, picture } from '../../support/pictures.js';
import { bash, httpError, inOrder, met, read, text, together, turns, useSteering } from '../../support/steered.js';

const scenario = useSteering('shared');
const citesImages = met({ cite: ({ kind }) => kind === 'read' });

test.concurrent('the worker, the evaluator and the audit see images, and a judge can cite them', async () => {
  const red = (await picture(40, 30, 'red').png().toBuffer()).toString('base64');
  const { start, reach, workspace, requests, journal, goal, model } = await scenario({
    work: turns([together(read('page.txt'), read('cut.png')), bash('rm cut.png; cp page.txt dark.png')]),
    verdict: turns([read('dark.png'), citesImages]),
    audit: turns([
      bash(`echo ${red} | base64 -d | tee /tmp/shot.png > dark.png`),
      together(read('/tmp/shot.png'), read('dark.png')),
      citesImages,
    ]),
  });
  const page = await picture(1280, 720).png().toBuffer();
  writeFileSync(join(workspace.path, 'page.txt'), page);
  writeFileSync(join(workspace.path, 'cut.png'), page.subarray(0, 2000));

  await start('the page is dark');

  expect(await reach(({ endedAt }) => endedAt)).toMatchObject({ state: 'met', turns: 1 });
  const [, shown] = requests();
  expect(shown.results).toEqual([
    { isError: false, text: 'page.txt is a PNG image of 1280×720 pixels.' },
    { isError: true, text: expect.stringContaining('could not be decoded') },
  ]);
  const coloursIn = ({ images }) => Promise.all(images.map(({ bytes }) => colourOf(bytes)));
  expect(await coloursIn(shown)).toEqual([[0, 0, 128]]);
  expect(await coloursIn(requests('verdict')[1])).toEqual([[0, 0, 128]]);
  expect((await coloursIn(requests('audit')[2])).join(' ')).toBe('255,0,0 255,0,0');
  const estimate = journal('request').filter(({ role }) => role === 'work')[1].estimate;
  expect(estimate.inputTokens + estimate.cacheWriteTokens).toBeGreaterThan(46 * 26);
  const { stdout } = await goal('report');
  expect(stdout).toContain("/tmp/shot.png, in the audit's copy, is a PNG image of 40×30 pixels.");
  expect(stdout + JSON.stringify(journal('result'))).not.toContain(shown.images[0].bytes.toString('base64', 0, 60));
  expect(model.rejections).toEqual([]);
});

test.concurrent('the work goes on without images where the provider refuses them', async () => {
  const refusal = httpError(400, { message: 'This model does not support image input' });
  const { start, reach, workspace, requests } = await scenario({
    work: inOrder(read('a.png'), refusal, bash('true'), text('Done.')),
  });
  writeFileSync(join(workspace.path, 'a.png'), await picture(10, 10).png().toBuffer());

  await start('it is done');

  expect(await reach(({ endedAt }) => endedAt)).toMatchObject({ state: 'met' });
  expect(requests().map(({ images }) => images.length)).toEqual([0, 1, 0, 0]);
  expect(requests()[2].latest).toContain('No image is shown');
});
