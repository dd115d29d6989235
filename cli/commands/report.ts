import { reportDataOf } from '../goals/report.js';
import { findFolder } from '../goals/find.js';
import type { Invocation } from '../invocation.js';
import { reportText } from '../views/report.js';
import { print, printJson } from '../views/terminal.js';

export async function report(invocation: Invocation): Promise<void> {
  const data = await reportDataOf(await findFolder(invocation, invocation.args[0]));
  if (invocation.options.json) printJson({ ...data, markdown: reportText(data) });
  else print(reportText(data));
}
