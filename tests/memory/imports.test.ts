import { buffer } from 'node:stream/consumers';
import { beforeAll, describe, expect } from 'vitest';
import { purgeWorkspace } from '../../core/actions/delete-workspace.ts';
import { getImport, listImportedFiles } from '../../core/memory/imports/progress.ts';
import { answerImport, deleteImport, sweepImports } from '../../core/memory/imports/queue.ts';
import { deleteDocument, openOriginal } from '../../core/memory/knowledge.ts';
import { originalsPrefix } from '../../core/memory/originals.ts';
import { restoreDocument } from '../../core/memory/put-document.ts';
import { now } from '../../core/platform/database.ts';
import type { UseThrowaway } from '../../core/sandboxes/throwaway.ts';
import { writeZip } from '../../core/skills/zip.ts';
import { expectRightText, INPUTS, readInput, saveAs } from '../support/inputs.ts';
import { canRecord, makeRecording, makeScan } from '../support/media.ts';
import { FETCH_MS, fetchPrograms } from '../support/programs.ts';
import { addMember } from '../support/team.ts';
import { test } from '../support/throwaways.ts';
import { latin, LOCK, pdfOf } from '../web/pdf.ts';
import { openKnowledge } from './rig.ts';

const zipOf = (folder: string, files: Record<string, string | Buffer>) =>
  writeZip(
    folder,
    Object.entries(files).map(([path, content]) => ({ path, content: Buffer.from(content) })),
  );

beforeAll(() => fetchPrograms('office', 'ocr', 'audio', 'speech'), FETCH_MS);

test('files of many formats are read rightly and cited by place, and a refused one stops no other', async ({
  db,
  objects,
  sandboxes,
  owner,
}) => {
  const knowledge = openKnowledge({ db, objects }, sandboxes.throwaway, owner);
  const report = pdfOf([latin('Contents'), latin('The okapi budget rose by 12%.')]);
  const documents = {
    ...(await saveAs(sandboxes.throwaway, {
      'equation.docx': ['doc', 'odt', 'rtf'],
      'merged.xlsx': ['xls', 'ods'],
    })),
    ...Object.fromEntries(Object.keys(INPUTS).map((name) => [name, readInput(name)])),
  };
  const outcomes = await knowledge.add({
    'locked.pdf': pdfOf([latin('x')], LOCK),
    ...documents,
    'cut.docx': readInput('equation.docx').subarray(0, 900),
    'report.pdf': report,
    'offer.eml': [
      'MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n',
      '--b\n\nSee the offer.',
      '--b\nContent-Type: application/pdf; name=offer.pdf\n\n%PDF-1.7 cut',
      '--b--\n',
    ].join('\n'),
    'gbk-skill.zip': readInput('gbk-skill.zip'),
    'export.zip': await zipOf('wiki', {
      '.env': 'KEY=1',
      'blank.md': ' ',
      'old.zip': await zipOf('2019', { 'cafe\u0301.md': 'Tapirs' }),
    }),
  });
  expect(outcomes).toMatchObject({
    'locked.pdf': expect.stringMatching(/^refused: .* encrypted/),
    'cut.docx': expect.stringMatching(/^refused: It is damaged/),
    'report.pdf': 'added',
    'offer.eml': expect.stringMatching(/^added: Not read: offer.pdf, since it is damaged/),
    'export.zip': 'unpacked: Hidden and system files were left out: wiki/.env.',
    'wiki/blank.md': 'refused: It is empty, or has no text.',
    'wiki/2019/café.md': 'added',
  });
  expect(Object.keys(outcomes)).toContainEqual(expect.stringContaining('/参考/报销标准.md'));
  for (const name of Object.keys(documents)) expectRightText(name, (await knowledge.get(name)).text);

  const hit = await knowledge.find('okapi budget');
  expect(hit).toMatchObject({ title: 'report.pdf', place: { page: 2 }, url: expect.stringMatching(/#page=2$/) });
  expect(await knowledge.find('pump by Friday')).toMatchObject({ place: { slide: 1 } });
  expect(await buffer((await openOriginal({ db, objects }, owner, hit!.id)).body)).toEqual(report);
});

describe.runIf(canRecord())('with the real engines', () => {
  test('a scan, a photo and a recording are found by a phrase in them', async ({ db, objects, sandboxes, owner }) => {
    const member = await addMember({ db, owner }, 'owner', { in: 'another workspace' });
    const knowledge = openKnowledge({ db, objects }, sandboxes.throwaway, member);
    const outcomes = await knowledge.add({
      'scan.pdf': await makeScan(['住宿上限每晚450元。', 'The thermal camera ships in March.']),
      'receipt.heic': readInput('receipt.heic'),
      'meeting.wav': await makeRecording('Good morning. <break time="40s"/> Please order the pump by Friday.'),
    });
    expect(outcomes).toEqual({ 'scan.pdf': 'added', 'receipt.heic': 'added', 'meeting.wav': 'added' });
    expect(await knowledge.find('住宿上限')).toMatchObject({ title: 'scan.pdf', place: { page: 1, ocr: true } });
    expect(await knowledge.find('thermal camera')).toMatchObject({ place: { page: 2, ocr: true } });
    expect((await knowledge.get('receipt.heic')).text).toContain('TOTAL 41.70');
    const heard = await knowledge.find('by Friday');
    expect(heard).toMatchObject({ title: 'meeting.wav', url: expect.stringMatching(/#t=4[0-2]$/) });
  });
});

test('a taken name is asked about, versions keep their files, and no file outlives its use', async ({
  db,
  objects,
  sandboxes,
  owner,
}) => {
  const stores = { db, objects };
  const lead = await addMember({ db, owner }, 'owner', { in: 'another workspace' });
  const other = await addMember({ db, owner }, 'member', { in: lead });
  const mine = openKnowledge(stores, sandboxes.throwaway, lead);
  const theirs = openKnowledge(stores, sandboxes.throwaway, other);
  const stored = () => Array.fromAsync(objects.list(originalsPrefix(lead.workspaceId)));
  const kept = () => sweepImports(stores).then(stored);
  await theirs.add({ 'a.md': 'Trains', 'b.md': 'Buses', 'c.md': 'Trams', 'd.md': 'Same' });

  const importId = await mine.send({ 'a.md': 'Boats', 'b.md': 'Bikes', 'c.md': 'Cars', 'd.md': 'Same' });
  await mine.work();
  expect((await getImport(db, lead, importId)).counts).toMatchObject({ taken: 3, unchanged: 1, added: 0 });
  await expect(getImport(db, other, importId)).rejects.toThrow('no import');
  expect(await kept()).toHaveLength(7);
  const [a, b] = await listImportedFiles(db, lead, importId);
  const rename = (name: string) => answerImport(db, lead, importId, { answer: 'rename', fileId: b!.id, name });
  await expect(rename('d.md')).rejects.toThrow('has this name too');
  await rename('mine.md');
  await answerImport(db, lead, importId, { answer: 'replace', fileId: a!.id });
  await answerImport(db, lead, importId, { answer: 'skip' });
  await mine.work();
  expect(await mine.outcomes(importId)).toEqual({
    'a.md': 'added',
    'mine.md': 'added',
    'c.md': 'skipped',
    'd.md': 'unchanged',
  });

  const { id, ...replaced } = await mine.get('a.md');
  expect(replaced).toMatchObject({ version: 2, text: 'Boats' });
  await db.transaction().execute((tx) => restoreDocument(tx, lead, id, 1));
  expect(await kept()).toHaveLength(6);
  const download = async (version?: number) =>
    String(await buffer((await openOriginal(stores, lead, id, version)).body));
  expect([await download(), await download(2)]).toEqual(['Trains', 'Boats']);
  await db.transaction().execute((tx) => deleteDocument(tx, lead, id));
  expect(await kept()).toHaveLength(4);

  await db.updateTable('workspaces').set({ deletedAt: now }).where('id', '=', lead.workspaceId).execute();
  await purgeWorkspace.round(stores as never, lead.workspaceId);
  expect(await stored()).toEqual([]);
});

test('an import that is cut off goes on where it was, a newer one goes first, and a stopped one adds no more', async ({
  db,
  objects,
  sandboxes,
  owner,
}) => {
  const member = await addMember({ db, owner }, 'owner', { in: 'another workspace' });
  const dying = new AbortController();
  const steps: string[] = [];
  const watched: UseThrowaway = (options, work) =>
    sandboxes.throwaway(options, (box) =>
      work({
        ...box,
        put: (name, content) => (steps.push(name), box.put(name, content)),
        run(command, ...rest) {
          if (command === 'cat' && steps.push('cat') === 3) dying.abort(new Error('The worker died'));
          return box.run(command, ...rest);
        },
      }),
    );
  const knowledge = openKnowledge({ db, objects }, watched, member);
  const big = await knowledge.send({ 'big.zip': await zipOf('big', { 'a.md': 'A', 'b.md': 'B' }) });
  await expect(knowledge.work(dying.signal)).rejects.toThrow('The worker died');
  expect(await knowledge.outcomes(big)).toEqual({
    'big.zip': expect.stringMatching(/^reading/),
    'big/a.md': 'waiting',
  });

  const stopped = await knowledge.send({ 'never.md': 'Never' });
  await db.transaction().execute((tx) => deleteImport(tx, member, stopped));
  await expect(knowledge.send({ 'late.md': 'Late' }, { into: stopped })).rejects.toThrow('no import');
  await knowledge.add({ 'urgent.md': 'Now' });
  expect(await knowledge.outcomes(big)).toEqual({ 'big.zip': 'unpacked', 'big/a.md': 'added', 'big/b.md': 'added' });
  expect(steps.slice(3)).toEqual(['urgent.md', 'big.zip', 'cat', 'big/a.md', 'big/b.md']);
});
