import { extname, parse } from 'node:path/posix';
import { LRUCache } from 'lru-cache';
import { DOCUMENT_EXTENSIONS, MAX_PREVIEW_BYTES, WORKBOOK_EXTENSIONS } from '../../contracts/pages.ts';
import { AGENT_FOLDER, TOOLS_FOLDER } from '../../contracts/sandbox-protocol-constants.ts';
import { onRefusal, Refusal } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import type { SandboxHost } from '../sandboxes/host.ts';
import type { WorkerLinks } from '../sandboxes/link/client.ts';
import { getSnapshot, openFile } from '../snapshots/index.ts';

// An Office file as a PDF, made by the same code that shows the agent its pages. The API asks, and a worker renders.

type Stores = Pick<Services, 'db' | 'objects'>;

export interface PagesRequest {
  snapshotId: string;
  path: string;
  /** Whose turn it takes. Visitors of share links all take one. */
  memberId: string | null;
}

/** The caller has checked that the asker may read the file. */
export type FindPages = (request: PagesRequest) => Promise<{ name: string; pdf: Buffer }>;

const RENDERER = ['-EsB', '-W', 'ignore', `${AGENT_FOLDER}/convert/pages.py`];
const MOST_PDF_BYTES = 2 * MAX_PREVIEW_BYTES;
const KEPT_BYTES = 200 * 2 ** 20;
const [KEPT_MS, REFUSAL_KEPT_MS] = [24 * 3600_000, 30_000];
/** The first one on a host waits for LibreOffice to be fetched. */
const RENDER_SECONDS = 10 * 60;

/**
 * Renderings are kept only in memory, so a file that is deleted leaves no copy in the store. Those who ask for the same
 * bytes share one rendering, or one refusal, so a share link cannot be used to keep a worker busy.
 */
export function openPages(stores: Stores, workers: WorkerLinks): FindPages {
  const renderings = new LRUCache<string, Buffer | Refusal, PagesRequest & { storeId: string }>({
    max: 1000,
    maxSize: KEPT_BYTES,
    sizeCalculation: (kept) => (kept instanceof Refusal ? 1 : kept.length + 1),
    ttl: KEPT_MS,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context, options }) =>
      workers.call<{ base64: string }>(context.storeId, 'render-pages', context).then(
        ({ base64 }) => Buffer.from(base64, 'base64'),
        onRefusal((refusal) => {
          options.ttl = REFUSAL_KEPT_MS;
          return refusal;
        }),
      ),
  });

  return async (request) => {
    const snapshot = await getSnapshot(stores.db, request.snapshotId);
    const { info, body } = await openFile(stores, snapshot, request.path);
    body.destroy();
    const { name, base } = parse(request.path);
    if (![...DOCUMENT_EXTENSIONS, ...WORKBOOK_EXTENSIONS].includes(extname(base).slice(1).toLowerCase())) {
      throw new Refusal(
        'invalid',
        `${base} is not a Word, PowerPoint, Excel or OpenDocument file. Download it instead.`,
      );
    }
    if (info.size > MAX_PREVIEW_BYTES) {
      throw new Refusal('too_large', `${base} is over ${MAX_PREVIEW_BYTES / 2 ** 20} MB. Download it instead.`);
    }
    const context = { ...request, storeId: snapshot.storeId };
    const pdf = await renderings.forceFetch(`${snapshot.storeId}/${info.digest}`, { context });
    if (pdf instanceof Refusal) throw pdf;
    return { name: `${name}.pdf`, pdf };
  };
}

/** Not in the conversation's sandbox, where a command could make the preview differ from the file. */
export async function renderPages(
  deps: Stores & { sandboxes: SandboxHost },
  { snapshotId, path, memberId }: PagesRequest,
): Promise<{ base64: string }> {
  return deps.sandboxes.throwaway({ asker: { memberId } }, async (box) => {
    const { body } = await openFile(deps, await getSnapshot(deps.db, snapshotId), path);
    const args = [...RENDERER, await box.put(`file${extname(path).toLowerCase()}`, body)];
    const chunks: Buffer[] = [];
    let bytes = 0;
    try {
      for await (const chunk of box.run(`${TOOLS_FOLDER}/bin/python3`, args, { seconds: RENDER_SECONDS })) {
        bytes += chunk.length;
        if (bytes > MOST_PDF_BYTES) throw new Refusal('too_large', 'Its pages are too large. Download it instead.');
        chunks.push(chunk);
      }
    } catch (error) {
      // What comes before the last line is the progress of fetching LibreOffice.
      throw error instanceof Refusal ? new Refusal(error.code, error.message.split('\n').at(-1) ?? '') : error;
    }
    return { base64: Buffer.concat(chunks).toString('base64') };
  });
}
