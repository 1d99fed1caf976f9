import { z } from 'zod';
import { Id, Timestamp } from './common.ts';
import type { Place as PlaceFields } from './places.ts';

/** Of a document that is sent as text. */
export const MAX_DOCUMENT_LENGTH = 1_000_000;
/** Of one that is read from a file. */
export const MAX_READ_LENGTH = 5_000_000;
export const MAX_NAME_LENGTH = 500;
/** Of one import, with its zips unpacked. */
export const IMPORT_LIMITS = { files: 10_000, bytes: 20e9 };

export const Place = z
  .object({
    member: z.string().max(1000).optional().describe("A file inside it, such as an email's attachment."),
    page: z.int().optional(),
    slide: z.int().optional(),
    sheet: z.string().max(1000).optional(),
    seconds: z.number().optional().describe('Into a recording.'),
    ocr: z.boolean().optional().describe('The text was recognized in a picture, and may have mistakes.'),
    from: z.int().optional().describe("The UTF-16 unit of the document's text at which it begins."),
  })
  .meta({ id: 'Place' }) satisfies z.ZodType<PlaceFields>;

export const DocumentVersion = z
  .object({
    version: z.int(),
    characters: z.number(),
    memberId: Id,
    createdAt: Timestamp,
    original: z.object({ name: z.string(), bytes: z.number() }).nullable().describe('The file that it was read from.'),
  })
  .meta({ id: 'DocumentVersion' });
export type DocumentVersion = z.infer<typeof DocumentVersion>;

export const DocumentQuery = z.object({
  version: z.coerce.number().pipe(z.int32().min(1)).optional().describe('By default, the newest.'),
});

export const KnowledgeDocument = z
  .object({ id: Id, name: z.string(), ...DocumentVersion.shape })
  .meta({ id: 'KnowledgeDocument' });
export type KnowledgeDocument = z.infer<typeof KnowledgeDocument>;

export const WholeDocument = KnowledgeDocument.extend({
  text: z.string(),
  parts: z.array(Place.required({ from: true })).describe('Its pages, slides, sheets or times, in order.'),
  notes: z.array(z.string()).describe("The reader's remarks on the file."),
});
export type WholeDocument = z.infer<typeof WholeDocument>;

export const DocumentName = z
  .string()
  .trim()
  .min(1, 'The name is empty.')
  .max(MAX_NAME_LENGTH, `The name has over ${MAX_NAME_LENGTH} characters.`)
  .regex(/^[^\0]*$/, 'The name holds a NUL.');

export const NewDocument = z.strictObject({
  name: DocumentName,
  text: z
    .string()
    .regex(/\S/, 'The document is empty.')
    .regex(/^(?!%PDF-)[^\0]*$/, 'This is not text. Send the file to /knowledge/imports instead.')
    .max(MAX_DOCUMENT_LENGTH, 'A document holds at most a million characters. Split it, or import it as a file.'),
  replace: z.boolean().optional().describe("Needed to replace another member's document of this name."),
});
export type NewDocument = z.infer<typeof NewDocument>;

export const IfTaken = z.enum(['ask', 'replace']);
export type IfTaken = z.infer<typeof IfTaken>;

export const ImportQuery = z.object({
  name: DocumentName.describe("The file's, which may begin with folders."),
  as: DocumentName.optional().describe('Another name for its document, or a folder for those of a zip.'),
  into: Id.optional().describe('An import of yours that it joins. Without one, it begins a new import.'),
  ifTaken: IfTaken.optional().describe(
    "If a document has that name. By default yours gets a new version, and another member's is asked about.",
  ),
});
export type ImportQuery = z.infer<typeof ImportQuery>;

export const ImportStatus = z
  .enum(['waiting', 'reading', 'added', 'unchanged', 'taken', 'refused', 'skipped', 'unpacked'])
  .describe('`taken` waits for an answer, since a document has its name. `unpacked` is a zip, whose files follow it.');
export type ImportStatus = z.infer<typeof ImportStatus>;

export const ImportedFile = z
  .object({
    id: Id,
    name: z.string(),
    status: ImportStatus,
    progress: z.number().nullable().describe('From 0 to 1, while it is being read and its length is known.'),
    detail: z.string().nullable().describe('What is being done, why it was refused, or what was left out.'),
    documentId: Id.nullable().describe('The document that it became, or the one that has its name.'),
    version: z.int().nullable(),
  })
  .meta({ id: 'ImportedFile' });
export type ImportedFile = z.infer<typeof ImportedFile>;

export const KnowledgeImport = z
  .object({
    id: Id,
    createdAt: Timestamp,
    counts: z.record(ImportStatus, z.int()).describe('Of its files. It is over when none is `waiting` or `reading`.'),
    notable: z
      .array(ImportedFile)
      .describe('The file being read, those taken or refused, and those of which something was left out. At most 100.'),
  })
  .meta({ id: 'KnowledgeImport' });
export type KnowledgeImport = z.infer<typeof KnowledgeImport>;

const fileId = Id.optional().describe('By default, every file of the import whose name is taken.');

export const ImportAnswer = z.discriminatedUnion('answer', [
  z.strictObject({ answer: z.enum(['replace', 'skip']), fileId }),
  z.strictObject({ answer: z.literal('rename'), fileId: Id, name: DocumentName }),
]);
export type ImportAnswer = z.infer<typeof ImportAnswer>;
