import { Ajv2020 } from 'ajv/dist/2020.js';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createTools } from '../../activities/tools.ts';
import { findSuspects } from '../../core/agent/model-step/refused-tools.ts';
import { createToolbox } from '../../core/agent/setup/toolbox.ts';
import { callTool } from '../../core/connectors/call-tool.ts';
import { connectorTools } from '../../core/connectors/connector-tools.ts';
import { readOffer } from '../../core/connectors/listings.ts';
import { searchTools } from '../../core/connectors/search-tools.ts';
import { ModelError } from '../../core/models/model.ts';
import { FORMATS, onFormat } from '../models/any-format.ts';
import { PROVIDERS, refuseTools } from '../support/tool-rules.ts';
import { having, REFUSED_SCHEMAS, TEXT } from './refused-schemas.ts';

function toolboxOf(...schemas: unknown[]) {
  const tools = schemas.map((inputSchema, index) => ({ name: `t${index}`, description: '', inputSchema }));
  const listing = { server: '', instructions: '', ...readOffer('shop', { tools, resources: false, prompts: false }) };
  const { offered, find } = connectorTools(
    {} as never,
    [{ id: 'con_1', name: 'shop', description: '', stdio: false, listing }],
    () => true,
  );
  return createToolbox(offered, find);
}

const shown = (schema: object) => toolboxOf(schema).offered[0]!.parameters;

function passedOn(schema: object, written: unknown) {
  const text = typeof written === 'string' ? written : JSON.stringify(written);
  const checked = toolboxOf(schema).check({ name: 'shop__t0', arguments: text });
  return checked.tool ? checked.input : checked.problem;
}

test.for(Object.entries(REFUSED_SCHEMAS))('%s is refused as it comes, and taken as it is shown', ([, schema]) => {
  expect(refuseTools([{ name: 'raw', parameters: schema }])).toBeTypeOf('string');
  const { offered } = toolboxOf(schema);
  expect([offered.map(({ name }) => name), refuseTools(offered)]).toEqual([['shop__t0'], undefined]);
});

test.for(FORMATS)('the local server of %s refuses a schema as it comes', async (format) => {
  const { ask } = await onFormat(format);
  const tools = [{ name: 'raw', description: 'Raw.', parameters: REFUSED_SCHEMAS['a bound of draft 4'] }];
  await expect(ask({ tools })).rejects.toThrow('JSON Schema draft 2020-12');
});

test('every provider takes the built-in tools', () => {
  expect(
    refuseTools(createToolbox([...createTools({} as never), callTool, searchTools([], [])]).offered),
  ).toBeUndefined();
});

test('every provider takes whatever a server lists', async () => {
  const { schema } = fc.letrec<{ schema: unknown }>((tie) => {
    const several = fc.array(tie('schema'), { maxLength: 3 });
    const named = fc.dictionary(fc.constantFrom('a', 'a[]', '$a', '', '名', 'type'), tie('schema'), { maxKeys: 3 });
    const keywords: Record<string, fc.Arbitrary<unknown>> = {
      type: fc.constantFrom('object', 'array', 'string', 'integer', 'int', 'any', null, ['object', 'null'], []),
      properties: named,
      $defs: named,
      required: fc.constantFrom(['a', 'a[]', 'gone'], true),
      items: fc.oneof(tie('schema'), several),
      prefixItems: several,
      additionalProperties: tie('schema'),
      anyOf: several,
      oneOf: several,
      allOf: several,
      not: tie('schema'),
      $ref: fc.constantFrom('#', '#/$defs/a', '#/properties/a[]', 'https://example.com/a'),
      ...Object.fromEntries(
        ['enum', 'const', 'default', 'description', 'minimum', 'minLength', 'format', 'pattern'].map((keyword) => [
          keyword,
          fc.jsonValue({ maxDepth: 1 }),
        ]),
      ),
    };
    const entry = fc.oneof(...Object.entries(keywords).map(([key, value]) => fc.tuple(fc.constant(key), value)));
    const object = fc.array(entry, { maxLength: 5 }).map(Object.fromEntries);
    return { schema: fc.oneof({ maxDepth: 4 }, fc.constantFrom(TEXT, true, 'object'), object, object) };
  });
  const taken = fc.property(schema, schema, (root, inner) => {
    const { offered } = toolboxOf(root, { $defs: { a: root }, properties: { 'a[]': inner } });
    expect([offered.length > 0, refuseTools(offered)]).toEqual([true, undefined]);
  });
  await fc.assert(taken, { seed: 18, numRuns: 300 });
});

test('what no longer fits in the schema is told in its description', () => {
  const schema = having({
    key: { type: 'string', pattern: '^[A-Z]+-\\d+$', description: 'An issue.' },
    level: { type: 'integer', enum: [1, 2] },
    state: { anyOf: [{ $ref: '#/$defs/State' }, { type: 'null' }], default: null, description: 'Only these.' },
    due: { type: ['string', 'null'], description: 'Null clears it.' },
    labels: { type: 'object', properties: {} },
  });
  expect(shown({ ...schema, $defs: { State: { enum: ['open', 'done'] } } }).properties).toEqual({
    key: { type: 'string', description: 'An issue. (pattern: ^[A-Z]+-\\d+$)' },
    level: { type: 'integer', description: '(enum: [1,2])' },
    state: { type: 'string', enum: ['open', 'done'], description: 'Only these.' },
    due: { anyOf: [{ type: 'string', description: 'Null clears it.' }, { type: 'null' }] },
    labels: { type: 'object' },
  });
});

test('arguments that fit the server also fit what the model is shown', () => {
  const fits = (schema: object, value: object) => new Ajv2020().validate(shown(schema), value);
  expect(fits(REFUSED_SCHEMAS['an array without items'], { ids: [1, 'two', { three: 3 }, [4]] })).toBe(true);
  expect(fits(REFUSED_SCHEMAS['a tuple'], { at: [1.5, 'north'] })).toBe(true);
  expect(fits(REFUSED_SCHEMAS['a schema that holds itself'], { name: 'a', within: { within: { name: 'c' } } })).toBe(
    true,
  );
  expect(fits(REFUSED_SCHEMAS['a tuple'], { at: [true] })).toBe(false);
});

test('renamed properties get their own names back, at any depth, and free-form keys stay', () => {
  const schema = {
    ...having({
      status: TEXT,
      'status[]': TEXT,
      $status: TEXT,
      rows: { type: 'array', items: { anyOf: [{ $ref: '#/$defs/Row' }, TEXT] } },
      labels: { type: 'object', additionalProperties: TEXT },
    }),
    required: ['status[]'],
    $defs: { Row: having({ 订单号: TEXT, 'sub-row': { $ref: '#/$defs/Row' } }) },
  };
  expect(shown(schema)).toMatchObject({
    properties: { status: TEXT, status_2: { description: 'Stands for "$status".' }, status_3: TEXT },
    required: ['status_3'],
  });
  const own = {
    status: 'a',
    $status: 'b',
    'status[]': 'c',
    rows: ['x', { 订单号: '1', 'sub-row': { 'sub-row': { 订单号: '3' } } }],
    labels: { status_2: 'kept' },
  };
  const rows = ['x', { field: '1', sub_row: { sub_row: { field: '3' } } }];
  expect(passedOn(schema, { status: 'a', status_2: 'b', status_3: 'c', rows, labels: own.labels })).toEqual(own);
  expect(passedOn(schema, own)).toEqual(own);
});

test('any names, however alike, come back as they were', async () => {
  const name = fc.oneof(fc.stringMatching(/^[a_2.[\] 名]{0,4}$/), fc.stringMatching(/^x{63}[a.]{1,3}$/));
  const restored = fc.property(fc.uniqueArray(name), (names) => {
    const schema = having(Object.fromEntries(names.map((own) => [own, { type: 'string', default: own }])));
    const written = Object.entries(shown(schema).properties as Record<string, { default: string }>).map(
      ([legal, one]) => [legal, one.default],
    );
    expect(passedOn(schema, Object.fromEntries(written))).toEqual(Object.fromEntries(names.map((own) => [own, own])));
  });
  await fc.assert(restored, { seed: 18, numRuns: 200 });
});

test('a whole number is written plainly only where the server wants an integer', () => {
  const schema = having({ count: { type: 'integer' }, price: { type: 'number' }, id: { type: 'integer' } });
  expect(JSON.stringify(passedOn(schema, '{"count":5.0,"price":5.0,"id":1846203957716452353}'))).toBe(
    '{"count":5,"price":5.0,"id":1846203957716452353}',
  );
});

test('a schema whose references multiply is reached by search, and the others stay offered', () => {
  const levels = Array.from({ length: 30 }, (_, level) => {
    const next = { $ref: `#/$defs/${level + 1}` };
    return [level, having({ a: next, b: next, c: next })];
  });
  const tools = toolboxOf(
    { ...having({ tree: { $ref: '#/$defs/0' } }), $defs: Object.fromEntries(levels) },
    having({}),
  );
  expect(tools.offered.map(({ name }) => name)).toEqual(['shop__t1', 'search_tools', 'call_tool']);
  expect(tools.check({ name: 'call_tool', arguments: '{"name":"shop__t0"}' }).tool?.name).toBe('shop__t0');
});

test.for(PROVIDERS)('the tool that an error of %s points at is found', (provider) => {
  const fine = { description: 'Fine.', parameters: having({}) };
  const odd = { description: 'Odd.', parameters: having({ a: { type: ['int'] } }) };
  const tools = [
    { name: 'shop__a', ...fine },
    { name: 'bash', ...fine },
    { name: 'shop__ab', ...odd },
  ];
  const error = new ModelError('model_request_refused', refuseTools(tools, [provider])!);
  const named = provider === 'llama.cpp' ? [] : ['shop__ab'];
  expect(findSuspects(error, { tools })).toEqual({ named, all: ['shop__a', 'shop__ab'] });
});
