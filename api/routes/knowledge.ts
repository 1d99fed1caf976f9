import { getImport, listImportedFiles, listImports } from '../../core/memory/imports/progress.ts';
import { answerImport, deleteImport, importFile } from '../../core/memory/imports/queue.ts';
import {
  deleteDocument,
  getDocument,
  listDocuments,
  listDocumentVersions,
  openOriginal,
} from '../../core/memory/knowledge.ts';
import { putDocument, restoreDocument } from '../../core/memory/put-document.ts';
import { sendDownload } from '../download.ts';
import type { Handlers } from '../routes.ts';
import { fileIn } from '../upload.ts';

export const knowledge: Handlers<'knowledge'> = ({ db, objects }) => ({
  list: ({ actor }) => listDocuments(db, actor),
  get: ({ actor, params, query }) => getDocument(db, actor, params.id, query.version),
  download: async ({ actor, params, query }, reply) => {
    const { name, ...file } = await openOriginal({ db, objects }, actor, params.id, query.version);
    return sendDownload(reply, name, file);
  },
  versions: ({ actor, params }) => listDocumentVersions(db, actor, params.id),
  restore: ({ actor, params, body }) =>
    db.transaction().execute((tx) => restoreDocument(tx, actor, params.id, body.version)),
  add: ({ actor, body }) => db.transaction().execute((tx) => putDocument(tx, actor, body)),
  delete: ({ actor, params }) => db.transaction().execute((tx) => deleteDocument(tx, actor, params.id)),
});

export const imports: Handlers<'imports'> = ({ db, objects }) => ({
  add: ({ actor, query, raw }) => importFile({ db, objects }, actor, query, fileIn(raw, query.name)),
  list: ({ actor }) => listImports(db, actor),
  get: ({ actor, params }) => getImport(db, actor, params.id),
  files: ({ actor, params }) => listImportedFiles(db, actor, params.id),
  answer: async ({ actor, params, body }) => {
    await answerImport(db, actor, params.id, body);
    return getImport(db, actor, params.id);
  },
  delete: ({ actor, params }) => db.transaction().execute((tx) => deleteImport(tx, actor, params.id)),
});
