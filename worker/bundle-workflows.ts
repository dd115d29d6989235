// The last step of the build. A worker starts a second sooner when it need not bundle the workflows itself.
import { chmodSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { type Build, buildFile, builtPath } from './stack/build.js';

const { code } = await bundleWorkflowCode({
  workflowsPath: builtPath('../workflows/index.js'),
  payloadConverterPath: builtPath('../workflows/payload-converter.js'),
  logger: new DefaultLogger('WARN'),
});
replace(builtPath('workflow-bundle.js'), code);

chmodSync(builtPath('../cli/main.js'), 0o755);

const { version } = JSON.parse(readFileSync(builtPath('../../package.json'), 'utf8')) as { version: string };
replace(buildFile, JSON.stringify({ version, builtAt: Date.now() } satisfies Build));

/** A running stack may read the file at any moment. */
function replace(path: string, content: string): void {
  const draft = `${path}.${process.pid}.draft`;
  writeFileSync(draft, content);
  renameSync(draft, path);
}
