import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { WebQuery, WebResult } from '../../contracts/web.ts';
import { guardedFetch } from '../egress/fetch.ts';
import type { GuardDeps } from '../egress/guard.ts';
import type { Asker } from '../egress/refusals.ts';
import type { Database } from '../platform/database.ts';
import { takeTurns } from '../platform/turns.ts';
import type { UseThrowaway } from '../sandboxes/throwaway.ts';
import { requireRole, type Actor } from '../tenancy/actor.ts';
import { download, parseAddress } from './download.ts';
import { readFetchedFile, type FileReading } from './files.ts';
import { readInChildProcess } from './reader/child-process.ts';
import type { Limits, OtherFile } from './reader/job.ts';
import { arxiv, ARXIV_GAP_MS } from './search/arxiv.ts';
import { engineFor, search } from './search/search.ts';
import { openWebSearch } from './settings.ts';

export interface WebPage extends FileReading {
  /** After redirects. */
  url: string;
}

/** The web as one member may reach it. */
export interface Web {
  search(query: WebQuery): Promise<WebResult[]>;
  /** With `again`, the copy that this run last read will do, so that its parts fit together. */
  read(address: string, options: ReadOptions): Promise<WebPage>;
}

interface ReadOptions {
  full?: boolean;
  again: boolean;
  /** Of a document, to see as a picture. */
  page?: number;
  report?: (progress: string) => void;
}

/** The API only searches, and has no sandboxes. */
type WebDeps = GuardDeps & { db: Database; sandboxes?: { throwaway: UseThrowaway } };

export type OpenWeb = (asker: Asker, signal?: AbortSignal) => Web;

const READERS = 2;
const READER_LIMITS: Limits = { cpuSeconds: 30, memoryMegabytes: 768 };
const KEPT_CHARACTERS = 16_000_000;
const KEPT_MS = 30 * 60_000;

/** Holds what all calls of a process share: the readers, the pages being read in parts, and arXiv's pace. */
export function createWeb(deps: WebDeps, limits = READER_LIMITS): OpenWeb {
  const whenReaderIsFree = takeTurns(READERS);
  const whenArxivIsFree = takeTurns(1);
  const pages = new LRUCache<string, WebPage>({
    maxSize: KEPT_CHARACTERS,
    sizeCalculation: ({ text, url, image }, key) =>
      text.length + (image?.base64.length ?? 0) + url.length + key.length + 1000,
    ttl: KEPT_MS,
    updateAgeOnGet: true,
  });
  let arxivIsFreeAt = 0;

  return (asker, signal) => {
    const egress = { fetch: guardedFetch(deps, asker), signal };
    return {
      async search(query) {
        if (query.source !== 'arxiv') {
          const settings = await openWebSearch(deps, asker.workspaceId);
          return search(egress, engineFor(settings), query, settings.key);
        }
        await whenArxivIsFree(asker, async () => {
          await sleep(Math.max(0, arxivIsFreeAt - Date.now()), undefined, { signal });
          arxivIsFreeAt = Date.now() + ARXIV_GAP_MS;
        });
        return search(egress, arxiv, query);
      },
      async read(address, { full = false, again, page, report }) {
        const asked = parseAddress(address);
        const keyOf = (url: string): string => JSON.stringify([asker.workspaceId, asker.runId, url, full, page]);
        const kept = again && pages.get(keyOf(asked.href));
        if (kept) return kept;
        await using fetched = await download(egress, asked);
        const { url, contentType, file } = fetched;
        const parse = () => readInChildProcess(file, { url, contentType, full, limits }, signal);
        let read: FileReading | OtherFile = await whenReaderIsFree(asker, parse);
        if ('file' in read) {
          if (!deps.sandboxes) throw new Error('Only a worker can read a file.');
          const look = page !== undefined || (read.file === 'picture' && !full);
          const job = { url, file, look, page, signal };
          read = await deps.sandboxes.throwaway({ asker, signal, report }, (box) => readFetchedFile(box, job));
        } else if (page !== undefined) {
          read.notes.push('It has no pages. To see how it looks, use the browser.');
        }
        const result = { url, ...read };
        pages.set(keyOf(asked.href), result).set(keyOf(url), result);
        return result;
      },
    };
  };
}

/** Searches as the agent would, to show whether the settings work. */
export function trySearch(openWeb: OpenWeb, actor: Actor, query: WebQuery): Promise<WebResult[]> {
  requireRole(actor, 'admin', 'try its search provider');
  return openWeb({ workspaceId: actor.workspaceId, memberId: actor.memberId }).search(query);
}
