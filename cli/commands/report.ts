import { accountOf } from '../../worker/client/account.js';
import { findFolder } from '../../worker/client/find.js';
import type { Invocation } from '../invocation.js';
import { reportText } from '../views/report.js';
import { print, printJson } from '../views/terminal.js';

export async function report(invocation: Invocation): Promise<void> {
  const account = await accountOf(await findFolder(invocation, invocation.args[0]));
  if (invocation.options.json) printJson({ ...account, markdown: reportText(account) });
  else print(reportText(account));
}
