import { InitialSchema } from './0001-initial-schema.ts';
import { DefaultModelsAndClouds } from './0002-default-models-and-clouds.ts';
import { DocumentVersions } from './0003-document-versions.ts';
import { WorkerStrikes } from './0004-worker-strikes.ts';
import { AuthorsOfChanges } from './0005-authors-of-changes.ts';
import { SandboxWarnings } from './0006-sandbox-warnings.ts';
import { CallsThatDelegate } from './0007-calls-that-delegate.ts';
import { OneTableOfSettings } from './0008-one-table-of-settings.ts';
import { RequestReceipts } from './0009-request-receipts.ts';
import { WakeChores } from './0010-wake-chores.ts';
import { ImportsAndOriginals } from './0011-imports-and-originals.ts';
import { BrandFiles } from './0012-brand-files.ts';

/** In order. A released migration never changes: add the next one. */
export const migrations = [
  { name: '0001-initial-schema', class: InitialSchema },
  { name: '0002-default-models-and-clouds', class: DefaultModelsAndClouds },
  { name: '0003-document-versions', class: DocumentVersions },
  { name: '0004-worker-strikes', class: WorkerStrikes },
  { name: '0005-authors-of-changes', class: AuthorsOfChanges },
  { name: '0006-sandbox-warnings', class: SandboxWarnings },
  { name: '0007-calls-that-delegate', class: CallsThatDelegate },
  { name: '0008-one-table-of-settings', class: OneTableOfSettings },
  { name: '0009-request-receipts', class: RequestReceipts },
  { name: '0010-wake-chores', class: WakeChores },
  { name: '0011-imports-and-originals', class: ImportsAndOriginals },
  { name: '0012-brand-files', class: BrandFiles },
];
