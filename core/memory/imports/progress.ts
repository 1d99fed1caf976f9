import { sql } from 'kysely';
import { ImportStatus, type ImportedFile, type KnowledgeImport } from '../../../contracts/knowledge.ts';
import type { Database } from '../../platform/database.ts';
import { notFound } from '../../platform/errors.ts';
import type { Actor } from '../../tenancy/actor.ts';
import { requireImport } from './queue.ts';

const SHOWN = ['id', 'name', 'status', 'progress', 'detail', 'documentId', 'version'] as const;
const MOST = { imports: 20, notable: 100 };

/** A member sees only their own, since a refused file's name was never shared. */
export async function listImports(db: Database, { memberId }: Actor, only?: string): Promise<KnowledgeImport[]> {
  const imports = await db
    .selectFrom('importedFiles')
    .select(['importId', sql<Date>`min(queued_at)`.as('createdAt'), sql<string[]>`array_agg(status)`.as('statuses')])
    .where((eb) => eb.and({ memberId, importId: only }))
    .groupBy('importId')
    .orderBy('importId', 'desc')
    .limit(MOST.imports)
    .execute();
  const listed: KnowledgeImport[] = [];
  for (const { importId, createdAt, statuses } of imports) {
    const counts = ImportStatus.options.map((status) => [status, statuses.filter((one) => one === status).length]);
    listed.push({
      id: importId,
      createdAt: createdAt.toISOString(),
      counts: Object.fromEntries(counts) as KnowledgeImport['counts'],
      notable: await listNotable(db, importId),
    });
  }
  return listed;
}

function listNotable(db: Database, importId: string): Promise<ImportedFile[]> {
  return db
    .selectFrom('importedFiles')
    .select(SHOWN)
    .where('importId', '=', importId)
    .where((eb) => eb.or([eb('status', '=', 'reading'), eb('detail', 'is not', null)]))
    .orderBy(sql`array_position(array['reading', 'taken', 'refused'], status)`)
    .orderBy('queuedAt')
    .limit(MOST.notable)
    .execute();
}

export async function getImport(db: Database, actor: Actor, id: string): Promise<KnowledgeImport> {
  const [found] = await listImports(db, actor, id);
  if (!found) throw notFound('import', id);
  return found;
}

export async function listImportedFiles(db: Database, actor: Actor, id: string): Promise<ImportedFile[]> {
  await requireImport(db, actor, id);
  return db.selectFrom('importedFiles').select(SHOWN).where('importId', '=', id).orderBy('queuedAt').execute();
}
