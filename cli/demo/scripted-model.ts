import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

export type Block = { type: 'text'; text: string } | { type: 'tool_use'; name: string; input: object };

/** Gives the reply to a request, whose body it gets as text. */
export type Script = (request: string) => Block[];

const BYTES_A_TOKEN = 4;

/** Just enough of the Messages API to play a script. */
export async function serveScript(script: Script, pauseMs: number): Promise<{ url: string; server: Server }> {
  let calls = 0;
  const server = createServer((request, response) => {
    void text(request).then(
      async (body) => {
        if (!request.url?.startsWith('/v1/messages')) return response.writeHead(404).end();
        await sleep(pauseMs);
        const events = eventsOf(body, script(body), () => `toolu_${++calls}`);
        response.writeHead(200, { 'content-type': 'text/event-stream' });
        return response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
      },
      () => response.destroy(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, server };
}

function eventsOf(body: string, blocks: Block[], newId: () => string): { type: string; [field: string]: unknown }[] {
  const tokens = (of: string): number => Math.ceil(of.length / BYTES_A_TOKEN);
  const usage = { input_tokens: tokens(body), output_tokens: tokens(JSON.stringify(blocks)) };
  const { model } = JSON.parse(body) as { model: string };
  const content = blocks.flatMap((block, index) => {
    const [empty, delta] =
      block.type === 'text'
        ? [
            { ...block, text: '' },
            { type: 'text_delta', text: block.text },
          ]
        : [
            { ...block, id: newId(), input: {} },
            { type: 'input_json_delta', partial_json: JSON.stringify(block.input) },
          ];
    return [
      { type: 'content_block_start', index, content_block: empty },
      { type: 'content_block_delta', index, delta },
      { type: 'content_block_stop', index },
    ];
  });
  const stop_reason = blocks.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn';
  return [
    {
      type: 'message_start',
      message: { id: 'msg_demo', type: 'message', role: 'assistant', model, content: [], usage },
    },
    ...content,
    { type: 'message_delta', delta: { stop_reason }, usage },
    { type: 'message_stop' },
  ];
}
