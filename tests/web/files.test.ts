import { createMultibyteEncoder } from '@exodus/bytes/multi-byte.js';
import mime from 'mime';
import { beforeAll, expect } from 'vitest';
import { expectRightText, INPUTS, readInput, saveAs } from '../support/inputs.ts';
import { setNetwork } from '../support/network.ts';
import { FETCH_MS, fetchPrograms } from '../support/programs.ts';
import { test as base } from '../support/throwaways.ts';
import { chinese, latin, LOCK, pdfOf } from './pdf.ts';
import { createRig, publish, type Rig } from './rig.ts';

const url = 'https://site.example/docs/page';

const test = base.extend<{ rig: Rig }>({
  async rig({ db, owner, sandboxes }, use) {
    await setNetwork(db, owner, {});
    await use(createRig(db, owner, { sandboxes }));
  },
});

beforeAll(() => fetchPrograms('office'), FETCH_MS);

test('a PDF is read by pages under any type, and a page or a picture can be seen', async ({ rig }) => {
  await publish(rig, pdfOf([latin('Revenue rose by 12%.'), chinese('B8DBBFDA')]), 'application/octet-stream');
  const { text } = await rig.fetch({ url });
  expect(text).toMatch(/## Page 1\s+Revenue rose by 12%\.\s+## Page 2\s+港口\n/);
  const [page] = (await rig.fetch({ url, page: 2 })).images!;
  expect(page!.mediaType).toMatch(/^image/);

  await publish(rig, readInput('receipt.heic'), 'image/heic');
  expect((await rig.fetch({ url })).images).toHaveLength(1);
});

test('documents of other formats are read rightly', async ({ rig, sandboxes }) => {
  const saved = await saveAs(sandboxes.throwaway, { 'equation.docx': ['rtf'], 'merged.xlsx': ['ods'] });
  await rig.host('site.example', (request, response) => {
    const name = request.url!.slice(1);
    response.writeHead(200, { 'content-type': mime.getType(name)! }).end(saved[name] ?? readInput(name));
  });
  for (const name of Object.keys({ ...INPUTS, ...saved }))
    expectRightText(name, (await rig.fetch({ url: `site.example/${name}` })).text);
  expect((await rig.fetch({ url: 'site.example/gbk-skill.zip' })).text).toContain('参考/报销标准.md');
});

test.for([
  ['gbk', '港口今年的货物吞吐量超过了以往任何一年，这是我们在报告中看到的一个重要的变化。'],
  ['shift_jis', '支店,売上\n東京,1200\n大阪,950'],
] as const)('a CSV in %s that names no encoding reads as it does on disk', async ([encoding, csv], { rig }) => {
  await publish(rig, Buffer.from(createMultibyteEncoder(encoding)(csv)), 'text/csv');
  const { text } = await rig.fetch({ url });
  expect(text).toContain(csv);
  expect(text).toContain('not UTF-8');
});

test.for([
  ['an encrypted PDF', pdfOf([latin('x')], LOCK), 'application/pdf', 'is encrypted'],
  ['a damaged PDF', '%PDF-1.4 and no more', 'application/pdf', 'damaged'],
  ['a program', Buffer.from('\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0'), 'application/x-elf', 'binary'],
] as const)('%s is refused with its cause', async ([, body, type, cause], { rig }) => {
  await publish(rig, body, type);
  await expect(rig.fetch({ url })).rejects.toThrow(cause);
});
