import { z } from 'zod';
import {
  DocumentQuery,
  DocumentVersion,
  ImportAnswer,
  ImportedFile,
  ImportQuery,
  KnowledgeDocument,
  KnowledgeImport,
  MAX_DOCUMENT_LENGTH,
  NewDocument,
  WholeDocument,
} from '../knowledge.ts';
import { route } from '../route.ts';

export const knowledge = {
  list: route('GET /knowledge', {
    id: 'listDocuments',
    summary: "List the workspace's documents",
    returns: z.array(KnowledgeDocument),
  }),
  get: route('GET /knowledge/:id', {
    id: 'getDocument',
    summary: 'Get a document with its text',
    query: DocumentQuery,
    positional: 'version',
    returns: WholeDocument,
  }),
  download: route('GET /knowledge/:id/original', {
    id: 'downloadDocument',
    summary: 'Download the file that a document was read from, or else its text',
    query: DocumentQuery,
    positional: 'version',
    returns: 'bytes',
  }),
  versions: route('GET /knowledge/:id/versions', {
    id: 'listDocumentVersions',
    summary: "List a document's versions, newest first",
    returns: z.array(DocumentVersion),
  }),
  restore: route('POST /knowledge/:id/restore', {
    id: 'restoreDocument',
    summary: 'Make an earlier version the newest, with its original',
    body: z.strictObject({ version: z.int32().min(1) }),
    positional: 'version',
    returns: KnowledgeDocument,
    repeatable: true,
  }),
  /** One of that name gets a new version. If it is another member's, that needs `replace`. */
  add: route('POST /knowledge', {
    id: 'addDocument',
    summary: 'Add a text as a document, or as a new version of the one of that name',
    body: NewDocument,
    // JSON spells a character in at most six bytes.
    bodyLimit: 7 * MAX_DOCUMENT_LENGTH,
    returns: KnowledgeDocument,
    repeatable: true,
  }),
  delete: route('DELETE /knowledge/:id', {
    id: 'deleteDocument',
    summary: 'Delete a document',
  }),
};

export const imports = {
  add: route('POST /knowledge/imports', {
    id: 'importFile',
    summary: 'Send a file of any format, or a zip of files, to be read into knowledge',
    description: 'The request body is the file, of at most 1 GiB. It is read in the background.',
    query: ImportQuery,
    body: 'bytes',
    status: 202,
    returns: z.object({ importId: z.string(), fileId: z.string() }),
    // A second copy is found to be unchanged.
    repeatable: true,
  }),
  list: route('GET /knowledge/imports', {
    id: 'listImports',
    summary: 'List your imports with their progress, newest first',
    returns: z.array(KnowledgeImport),
  }),
  get: route('GET /knowledge/imports/:id', {
    id: 'getImport',
    summary: 'Get the progress of an import',
    returns: KnowledgeImport,
  }),
  files: route('GET /knowledge/imports/:id/files', {
    id: 'listImportedFiles',
    summary: 'List what became of each file of an import',
    returns: z.array(ImportedFile),
  }),
  answer: route('POST /knowledge/imports/:id/answer', {
    id: 'answerImport',
    summary: 'Say what to do with files whose names are taken',
    body: ImportAnswer,
    returns: KnowledgeImport,
  }),
  delete: route('DELETE /knowledge/imports/:id', {
    id: 'deleteImport',
    summary: 'Stop an import and forget it. The documents that it has added stay',
  }),
};
