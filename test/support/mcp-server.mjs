// A small MCP server. Run as a program, it speaks on stdio.
import { once } from 'node:events';
import { appendFileSync, writeSync } from 'node:fs';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const PIXEL = 'R0lGODlhAQABAIAAAP8AAAAAACwAAAAAAQABAAACAkQBADs=';
const said = (text) => ({ content: [{ type: 'text', text }] });

function tools(token) {
  const server = new McpServer({ name: 'test', version: '1' });
  const tool = (name, readOnlyHint, shape, run) =>
    server.registerTool(name, { description: name, inputSchema: z.object(shape), annotations: { readOnlyHint } }, run);
  tool('token', true, {}, () => said(`my token is ${token}`));
  tool('shot', true, {}, () => ({ content: [{ type: 'image', mimeType: 'image/png', data: PIXEL }] }));
  tool('long', true, { mb: z.number() }, ({ mb }) => said(`first\n${'filler\n'.repeat(mb * 150_000)}last`));
  tool('open', false, { url: z.string() }, async ({ url }) => said(await (await fetch(url)).text()));
  tool('append', false, { path: z.string(), hang: z.boolean().optional() }, ({ path, hang }) => {
    appendFileSync(path, 'line\n');
    return hang ? new Promise(() => setInterval(() => {}, 1000)) : said('appended');
  });
  tool('crash', false, {}, () => {
    writeSync(2, 'out of luck\n');
    process.exit(3);
  });
  return server;
}

/** Over HTTP on loopback. It wants this bearer token. */
export async function listen(token) {
  const handler = createMcpHandler(() => tools(token));
  const answer = async (incoming, outgoing) => {
    const { method, headers } = incoming;
    if (headers.authorization !== `Bearer ${token}`) return outgoing.writeHead(401).end();
    const body = method === 'POST' ? await buffer(incoming) : undefined;
    const response = await handler.fetch(new Request(url, { method, headers, body }));
    outgoing.writeHead(response.status, Object.fromEntries(response.headers));
    return response.body ? Readable.from(response.body).pipe(outgoing) : outgoing.end();
  };
  const http = createServer((incoming, outgoing) => void answer(incoming, outgoing));
  await once(http.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${http.address().port}/mcp`;
  return { url, close: () => http.close().closeAllConnections() };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) serveStdio(() => tools(process.env.TOKEN));
