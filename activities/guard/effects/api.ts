import type { Call } from '../reading/call.js';
import type { Line } from '../reading/line.js';
import { printed } from '../reading/printed.js';
import type { Effect } from '../rules/rule.js';
import { hostOf, isLocal } from './hosts.js';
import { anyRequest, HTTP_CLIENTS, type HttpRequest, shownUrl } from './http.js';
import { isScratchName, madeBy } from './made-by-goal.js';
import { isDestructive, verbIn } from './verbs.js';
import { shorten } from './wording.js';

/**
 * The usual ports of Elasticsearch, CouchDB, Qdrant, ClickHouse, InfluxDB, Solr, Meilisearch, Typesense, Neo4j, ArangoDB,
 * Couchbase, Milvus, etcd, Consul, Vault and RabbitMQ. Any other local port is taken for the program being worked on.
 */
const STORE_PORT =
  /^[^/]*(\/\/[^/]*)?:(9200|5984|6333|8123|8086|8983|7700|8108|7474|8529|8091|19530|2379|8500|8200|15672)(?!\d)/;
const ECHO_SERVICE = /(^|\.)(httpbin\.org|postman-echo\.com|jsonplaceholder\.typicode\.com)$/;
/** Where a request names what it does, other than in its path. */
const ACTIONS = [
  /(?:^|[?&{,\s])["']?(?:action|_?method|op|operation|command|cmd|type)["']?\s*[:=]\s*["']?([\w.-]{1,80})/gi,
  /^x-(?:amz-target|http-method-override):\s*([\w.-]{1,80})/gi,
  /<(delete)>|"(delete)"\s*:\s*[{[]/g,
  /(?:^|=|"|;)\s*(?:(drop)(?:\s|\+|%20)(?:table|database|measurement)|(truncate)\stable|(delete)\sfrom)/gi,
];
const GRAPHQL_FIELD = /(?<!\w)(\w{1,80})\s*[({]/g;

const wasMade = madeBy((call) => {
  const request = HTTP_CLIENTS.split('|').includes(call.program) ? anyRequest(call) : undefined;
  return request?.method === 'PUT' ? request.urls.map(({ text }) => resourceOf(text)) : [];
});

/** A request that deletes or overwrites, by its method or by the action that it names, on another host or in a data store. */
export function assessRequest(call: Call, line: Line): Effect | undefined {
  const request = anyRequest(call);
  const { method, urls } = request;
  const sent = urls.length > 0 ? actionsSent(request, call, line) : [];
  for (const { text: url } of urls) {
    const host = hostOf(url);
    const isHere = isLocal(host) && call.place?.kind !== 'host';
    if (ECHO_SERVICE.test(host) || (isHere && !STORE_PORT.test(url) && !url.includes('_delete_by_query'))) continue;

    const path = resourceOf(url).split('/').slice(1);
    const endpoint = /^(GET|HEAD|OPTIONS)$/.test(method) ? [] : path.slice(-2);
    const action = [...endpoint, ...actionsIn(url.replace(/^[^?]*/, '')), ...sent].find(isDestructiveName);
    if (!action && method !== 'DELETE' && (isHere || !/^(PUT|PATCH)$/.test(method))) continue;

    // A list or a wildcard names more than one thing.
    const isScratch = !/[,*]/.test(path.join()) && path.some(isScratchName);
    const within = path.slice(0, 4).map((_, at) =>
      resourceOf(url)
        .split('/', at + 2)
        .join('/'),
    );
    if (isHere && (isScratch || within.some((each) => wasMade(each, call, line)))) continue;
    return { scope: shorten(`${method} ${shownUrl(url)}${action && !url.includes(action) ? ` (${action})` : ''}`) };
  }
  return undefined;
}

function actionsSent({ body, headers, files }: HttpRequest, call: Call, { disk }: Line): string[] {
  const attached = files.map(({ text }) =>
    text === '-' ? printed(call.stdin, disk) : disk.read(call.cwd, text)?.text,
  );
  return [...[...body, ...headers].map(({ text }) => text), ...attached].flatMap((text) => actionsIn(text ?? ''));
}

function actionsIn(text: string): string[] {
  const start = text.search(/\bmutation\b/);
  const fields = start < 0 ? [] : [...text.slice(start).replaceAll('\\n', ' ').matchAll(GRAPHQL_FIELD)];
  const named = ACTIONS.flatMap((syntax) => [...text.matchAll(syntax)]);
  return [...fields, ...named].flatMap((match) => match.slice(1).find(Boolean) ?? []);
}

function isDestructiveName(name: string): boolean {
  // A search engine's `_flush` writes to disk.
  return name !== '_flush' && isDestructive(verbIn(name));
}

/** The port and path, so that `localhost` and `127.0.0.1` are the same server. */
function resourceOf(url: string): string {
  const [address = ''] = url
    .slice(0, 2000)
    .replace(/^\w+:\/\//, '')
    .split(/[?#]/, 1);
  return address.replace(/^[^/]*?(?=:\d+(\/|$)|\/|$)/, '').replace(/\/$/, '');
}
