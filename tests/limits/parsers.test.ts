import { Readable } from 'node:stream';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseWorkspaceFile } from '../../cli/workspace-file.ts';
import { readDelimited } from '../../console/panel/previews/delimited.ts';
import { parseHostPattern } from '../../contracts/host-patterns.ts';
import { MalformedRecord, readRecords } from '../../contracts/snapshot-protocol.ts';
import { decodeText } from '../../contracts/text.ts';
import { checkCron } from '../../core/automations/cron.ts';
import { parseBody } from '../../core/automations/event-fields.ts';
import { repairSchema } from '../../core/connectors/schemas.ts';
import { readServersBlock } from '../../core/connectors/servers-block.ts';
import { parseDestination } from '../../core/egress/destination.ts';
import { parsePosition } from '../../core/langgraph/position.ts';
import { parseMemories } from '../../core/memory/formats.ts';
import { readFacts } from '../../core/memory/learning.ts';
import { splitUnopenedThought } from '../../core/models/chat/think-tags.ts';
import { Refusal } from '../../core/platform/errors.ts';
import { readCommands } from '../../core/policy/shell/commands.ts';
import { parsePattern } from '../../core/policy/shell/patterns.ts';
import { splitTools } from '../../core/skills/allowed-tools.ts';
import { splitFrontMatter } from '../../core/skills/front-matter.ts';
import { readZip, writeZip } from '../../core/skills/zip.ts';
import { parseAddress } from '../../core/web/download.ts';
import { decode } from '../../core/web/reader/decode.ts';
import { markdown, toFiles } from '../skills/support.ts';

const ROUNDS = Number(process.env.PERDURE_TEST_FUZZ ?? 200);

const text = (parse: (text: string) => unknown) => (bytes: Buffer) => parse(bytes.toString());
const lenientJson = (source: string) => {
  try {
    return JSON.parse(source);
  } catch {
    return {};
  }
};

/** Each with a good input, which is then damaged. */
const PARSERS: Record<string, [sample: string | Buffer, parse: (bytes: Buffer) => unknown]> = {
  'a shell command': [
    `A=1 env -u B sudo -u x bash -c 'for f in $(ls); do rm "\${f:-a}" <(cat <<EOF\n\`id\`\nEOF\n); done' | xargs -I{} mv {} b && f() { $((1+2)); }`,
    text(readCommands),
  ],
  'a command rule': ['git push "--force" *', text(parsePattern)],
  'a host rule': ['[fd00::/8]:443', text(parseHostPattern)],
  'a range rule': ['10.20.0.0/16:5432', text(parseHostPattern)],
  'a destination': ['https://user@bücher.example.com:8443/a', text(parseDestination)],
  'a web address': ['https://[::1]:80/a?b#c', text(parseAddress)],
  'a cron line': ['*/5 9-17 1,L jan-mar 1#2', text(checkCron)],
  "an event's body": ['{"a":[1,{"b":null}]}', text(parseBody)],
  "a stream's position": ['12-3-4', text(parsePosition)],
  'a workspace file': [
    'persona: |\n  Hi\npolicy: &p\n  commands:\n    - { match: "a *", action: deny }\nmore: { <<: *p }\n',
    text((source) => parseWorkspaceFile(source, 'file')),
  ],
  "a skill's front matter": [
    '\uFEFF---\r\nname: Deep Research\r\ndescription: >\r\n  a: b\r\nallowed-tools: [bash]\r\n---\r\nBody',
    text(splitFrontMatter),
  ],
  "a skill's tools": ['Bash(git add:*), Read "a b"', text(splitTools)],
  'a zip': [Buffer.from(await writeZip('top', toFiles({ 'SKILL.md': markdown('a'), '报告/b.txt': 'b' }))), readZip],
  'a block of MCP servers': ['```json\n{"mcpServers": {/* c */ "a": {"url": "x",}}} // d\n```', text(readServersBlock)],
  "a tool's schema": [
    '{"anyOf":[{"$ref":"#/$defs/a"},{"properties":{"b":{"type":["array"]}},"required":["b"]}],"$defs":{"a":{"allOf":[{"$ref":"#"}]}}}',
    text((source) => repairSchema(lenientJson(source))),
  ],
  'memories as JSON lines': [
    '{"text":"a","scope":"personal"}\n\n{"text":"b"}',
    (bytes) => parseMemories(bytes, 'jsonl'),
  ],
  'memories as Markdown': ['# Workspace\n\n- a\n  b\n- c\n', (bytes) => parseMemories(bytes, 'markdown')],
  "a model's facts": ['```json\n{"facts":[{"text":"a","replaces":[1]}]}\n```', text(readFacts)],
  "a model's thought": ['a</think>b<think>', text(splitUnopenedThought)],
  'a table': ['a;"b\n""c";d\r\n1;2;3', text((source) => readDelimited(source, 100))],
  'a document': [
    Buffer.from('\uFEFF报告', 'utf16le'),
    (bytes) => decodeText(bytes, (problem) => new Refusal('invalid', problem)),
  ],
  'a web page': ['<meta charset="gbk"><p>é</p>', (bytes) => decode(bytes, undefined, true)],
  "a snapshot's records": [
    Buffer.of(1, 0, 0, 0, 2, 7, 7, 2, 0, 0, 0, 0),
    (bytes) => Array.fromAsync(readRecords(Readable.from([bytes.subarray(0, 3), bytes.subarray(3)]))),
  ],
};

const AWKWARD = [
  ...'\0\n\r\t "\'`\\/*#%&$()[]{}<>|;:,-=?!@09é报😀\uFEFF'.split(/(?:)/u),
  '__proto__',
  'constructor',
  '$(',
  '1e999',
];

const edit = fc.record({
  at: fc.nat(),
  cut: fc.oneof(fc.constant(0), fc.nat(12)),
  insert: fc.oneof(
    fc.constantFrom(...AWKWARD).map((piece) => Buffer.from(piece)),
    fc.uint8Array({ maxLength: 4 }),
    // A piece of the input itself, which repeated makes deep nesting.
    fc.record({ from: fc.nat(), length: fc.nat(12) }),
  ),
  times: fc.constantFrom(1, 1, 1, 1, 1, 1, 2, 3000),
});

function damaged(sample: Buffer) {
  return fc.array(edit, { maxLength: 4 }).map((edits) =>
    edits.reduce((bytes, { at, cut, insert, times }) => {
      const piece = 'from' in insert ? sample.subarray(insert.from % sample.length).subarray(0, insert.length) : insert;
      const place = at % (bytes.length + 1);
      return Buffer.concat([bytes.subarray(0, place), ...Array(times).fill(piece), bytes.subarray(place + cut)]);
    }, sample),
  );
}

test.for(Object.keys(PARSERS))('%s, however damaged, is read or refused with a reason', async (name) => {
  const [sample, parse] = PARSERS[name]!;
  await fc.assert(
    fc.asyncProperty(damaged(Buffer.from(sample)), async (bytes) => {
      try {
        await parse(bytes);
      } catch (error) {
        if (!(error instanceof Refusal || error instanceof MalformedRecord)) throw error;
        expect(error.message).not.toBe('');
      }
    }),
    { seed: 1, numRuns: ROUNDS, endOnFailure: true },
  );
});
