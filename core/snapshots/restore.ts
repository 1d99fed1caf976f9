import { WORKSPACE } from '../../contracts/sandbox-protocol-constants.ts';
import {
  hashBlob,
  ROOT_NAME,
  rootRecord,
  shownName,
  type DataRecord,
  type Hash,
} from '../../contracts/snapshot-format.ts';
import {
  FOLDER_ITSELF,
  messageRecord,
  RESTORE_PATH,
  selectionOf,
  type RestoreReply,
  type Selection,
} from '../../contracts/snapshot-protocol.ts';
import { RestoreReplySchema } from '../../contracts/snapshot-schemas.ts';
import { BlobReader } from './blob-reader.ts';
import { distrust, exchange, parseFromAgent, type Exchange, type AgentChannel } from './exchange.ts';
import { splitPath } from './paths.ts';
import { holdSnapshot, type SnapshotDeps } from './store.ts';
import { parsePage } from './tree.ts';

export interface RestoreOptions {
  /** Null stands for an empty workspace. */
  snapshotId: string | null;
  connection: AgentChannel;
  /** Only these, with all below them. One that the snapshot lacks is deleted. */
  paths?: string[];
  /** Beside `paths`: folders of which only the mode is put back. */
  modes?: string[];
  /** The snapshot just taken. A file that has been written since is not overwritten: the restore is a `conflict`. */
  savedRoot?: Hash;
}

/** The chunks that the agent may ask for, each with a file that has it, and how often it may ask in all. */
interface Offer {
  paths: Map<Hash, string>;
  count: number;
}

/**
 * Makes the workspace identical to a snapshot, sending only the chunks that differ. If it fails, each file is whole,
 * old or new, but the workspace is a mixture: restore again before trusting it.
 */
export async function restoreSnapshot(
  deps: SnapshotDeps,
  { snapshotId, connection, paths, modes = [], savedRoot }: RestoreOptions,
): Promise<{ bytesSent: number }> {
  const selected = paths?.map(splitPath).concat(modes.map((path) => [...splitPath(path), FOLDER_ITSELF])) ?? null;
  const snapshot = snapshotId === null ? undefined : await holdSnapshot(deps.db, snapshotId);
  const blobs = new BlobReader(deps, snapshot?.storeId ?? '', snapshot?.id);
  const empty = rootRecord({ size: 0, pages: [] });
  const root = snapshot?.root ?? hashBlob(empty);
  const offer: Offer = { paths: new Map(), count: 0 };
  let bytesSent = 0;

  await exchange(connection, RESTORE_PATH, async (agent) => {
    const pages = snapshot ? selectedPages(blobs, root, selectionOf(selected), offer) : [empty];
    for await (const page of pages) await agent.send(page);
    await agent.send(messageRecord({ root, paths: selected, savedRoot }));
    const wanted = await receiveWanted(agent, offer);
    for await (const chunk of blobs.read(wanted, (hash) => offer.paths.get(hash) ?? WORKSPACE)) {
      bytesSent += chunk.data.length;
      await agent.send(chunk);
    }
    await agent.end();
    if ((await receiveReply(agent)).kind !== 'restored') throw distrust('a reply out of turn');
  });
  return { bytesSent };
}

/** A level of the tree at a time, noting in `offer` the chunks of the selected files. */
async function* selectedPages(
  blobs: BlobReader,
  root: Hash,
  selection: Selection,
  offer: Offer,
): AsyncGenerator<DataRecord> {
  type Visit = { path: string; selection: Selection };
  let level = new Map<Hash, Visit[]>([[root, [{ path: '', selection: new Map([[ROOT_NAME, selection]]) }]]]);
  while (level.size > 0) {
    const [current, deeper] = [level, new Map<Hash, Visit[]>()];
    for await (const page of blobs.read([...current.keys()], (hash) => current.get(hash)?.[0]?.path || WORKSPACE)) {
      yield page;
      const entries = parsePage(page.data);
      for (const visit of current.get(page.hash) ?? []) {
        for (const entry of entries) {
          const name = shownName(entry.name);
          const selected = visit.selection === true || visit.selection.get(name);
          const path = `${visit.path}/${name}`;
          if (entry.kind === 'file' && selected === true) {
            for (const hash of entry.chunks) offer.paths.set(hash, path);
            offer.count += entry.chunks.length;
          } else if (entry.kind === 'folder' && selected) {
            for (const hash of entry.pages) {
              if (!deeper.has(hash)) deeper.set(hash, []);
              deeper.get(hash)?.push({ path, selection: selected });
            }
          }
        }
      }
    }
    level = deeper;
  }
}

/** A fork shares its store, so a hash alone must not unlock a blob: it has to be part of this restore. */
async function receiveWanted(agent: Exchange, offer: Offer): Promise<Hash[]> {
  const wanted: Hash[] = [];
  for (let reply = await receiveReply(agent); reply.kind !== 'planned'; reply = await receiveReply(agent)) {
    if (reply.kind !== 'want' || reply.chunks.length === 0) throw distrust('a reply out of turn');
    for (const hash of reply.chunks) {
      if (!offer.paths.has(hash) || wanted.push(hash) > offer.count) throw distrust('a wish for a chunk not on offer');
    }
  }
  return wanted;
}

async function receiveReply(agent: Exchange): Promise<RestoreReply> {
  return parseFromAgent(RestoreReplySchema, (await agent.receive()).data);
}
