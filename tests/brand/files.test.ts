import { expect } from 'vitest';
import { Brand, type BrandFileKind } from '../../contracts/brand.ts';
import { findFault } from '../../core/brand/check-file.ts';
import { getBrandFile, uploadBrandFile } from '../../core/brand/files.ts';
import { changeSetting } from '../../core/settings/save.ts';
import { test } from '../support/services.ts';
import { officeFile, png } from './files.ts';

const word = await officeFile({ 'word/document.xml': '<document>some text to be packed</document>' });

test('a file that no skill could use is refused with its cause', async () => {
  const strict = { 'word/document.xml': '', '_rels/.rels': 'http://purl.oclc.org/ooxml/officeDocument' };
  const cases: [BrandFileKind, Buffer, string][] = [
    ['logo', Buffer.of(), 'is empty'],
    ['logo', Buffer.from('<svg/>'), 'is not a PNG or JPEG'],
    ['logo', png(9000), 'is 9000 by 24 pixels'],
    ['logo', Buffer.from('ffd8ffe000104a464946', 'hex'), 'damaged or incomplete'],
    ['reportTemplate', Buffer.from('d0cf11e0a1b11ae1', 'hex'), 'has a password, or is in an old format'],
    ['reportTemplate', png(), 'is not a Word file'],
    ['slidesTemplate', word, 'is a Word file, not a PowerPoint file'],
    ['reportTemplate', word.subarray(0, -30), 'damaged or incomplete'],
    ['reportTemplate', await officeFile({ 'word/document.xml': '', 'word/vbaProject.bin': '' }), 'has macros'],
    ['reportTemplate', await officeFile(strict), 'Strict Open XML'],
  ];
  for (const [kind, content, cause] of cases) expect(await findFault(kind, content)).toContain(cause);
  expect(await findFault('reportTemplate', word)).toBeUndefined();
});

test('a logo that is cut short or has any byte changed is refused', async () => {
  const whole = png();
  expect(await findFault('logo', whole)).toBeUndefined();
  for (const [place, byte] of whole.entries()) {
    expect(await findFault('logo', whole.subarray(0, place))).toBeDefined();
    expect(await findFault('logo', Buffer.from(whole.with(place, byte ^ 1)))).toBeDefined();
  }
});

test('a colour is the same however it is typed', () => {
  expect(Brand.shape.colors.parse(['#00aa55', '00AA55', ' #0a5 '])).toEqual(['#00AA55', '#00AA55', '#00AA55']);
  for (const unquoted of [null, 174_060, 'navy'])
    expect(Brand.shape.colors.safeParse([unquoted]).error?.issues[0]?.message).toContain('in quotes');
});

test('only the files in use and the last few uploads are kept, and they go with their workspace', async ({
  db,
  owner,
}) => {
  const upload = (shade: number) => uploadBrandFile(db, owner, { kind: 'logo', name: `${shade}.png` }, [png(9, shade)]);
  const stored = async () => (await db.selectFrom('brandFiles').select('digest').execute()).map(({ digest }) => digest);
  const first = await upload(0);
  await changeSetting(db, owner, 'brand', { logo: first });
  const [forgotten, , , , last] = [await upload(1), await upload(2), await upload(3), await upload(4), await upload(5)];
  expect(await stored()).toHaveLength(4);
  await expect(changeSetting(db, owner, 'brand', { logo: forgotten })).rejects.toThrow('not have the logo 1.png');
  await expect(changeSetting(db, owner, 'brand', { reportTemplate: last })).rejects.toThrow('not have the reportT');
  await expect(changeSetting(db, owner, 'brand', { logo: last, seen: { logo: null } })).rejects.toThrow('Someone else');
  expect(await getBrandFile(db, owner, 'logo')).toEqual({ name: '0.png', content: png(9, 0) });

  await changeSetting(db, owner, 'brand', { logo: last, seen: { logo: first } });
  expect(await stored()).not.toContain(first.sha256);
  const endless = (function* () {
    for (;;) yield Buffer.alloc(1_000_000);
  })();
  await expect(uploadBrandFile(db, owner, { kind: 'logo', name: 'big.png' }, endless)).rejects.toThrow('is over 5');
  await db.deleteFrom('workspaces').where('id', '=', owner.workspaceId).execute();
  expect(await stored()).toEqual([]);
});
