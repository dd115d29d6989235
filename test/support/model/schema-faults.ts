interface Schema {
  [keyword: string]: unknown;
  properties?: Record<string, Schema>;
  $defs?: Record<string, Schema>;
  definitions?: Record<string, Schema>;
  items?: Schema;
  anyOf?: Schema[];
  allOf?: Schema[];
}

const SUPPORTED = [
  ['$schema', '$ref', '$defs', 'definitions', 'title', 'description', 'default'],
  ['type', 'enum', 'const', 'anyOf', 'allOf', 'format', 'pattern'],
  ['properties', 'required', 'additionalProperties', 'items', 'minItems'],
].flat();

/** What structured output and strict tools cannot enforce, and so refuse. */
export function* schemaFaults(path: string, schema: Schema): Generator<string> {
  for (const keyword of Object.keys(schema)) {
    if (!SUPPORTED.includes(keyword)) yield `${path}: property '${keyword}' is not supported`;
  }
  if (schema.type === 'object' && schema.additionalProperties !== false) {
    yield `${path}: For 'object' type, 'additionalProperties' must be explicitly set to false`;
  }
  if (Number(schema.minItems) > 1) yield `${path}: 'minItems' values other than 0 or 1 are not supported`;
  if (schema.$ref === '#') yield `${path}: recursive schemas are not supported`;

  const { properties, $defs, definitions, items, anyOf = [], allOf = [] } = schema;
  const named = [properties, $defs, definitions].flatMap((schemas) => Object.values(schemas ?? {}));
  for (const inner of [...named, ...anyOf, ...allOf, ...(items ? [items] : [])]) yield* schemaFaults(path, inner);
}
