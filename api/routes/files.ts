import { Readable } from 'node:stream';
import type { FileQuery, SpanQuery } from '../../contracts/sandboxes.ts';
import { getArtifact, listArtifacts } from '../../core/artifacts/artifacts.ts';
import { getScreenshot } from '../../core/conversations/messages.ts';
import { receiveUpload } from '../../core/conversations/uploads.ts';
import type { Row } from '../../core/platform/database.ts';
import { Refusal } from '../../core/platform/errors.ts';
import { readText, saveText } from '../../core/sandboxes/editing.ts';
import { findSnapshot, getSandboxSnapshot } from '../../core/sandboxes/history.ts';
import { getSandbox } from '../../core/sandboxes/sandboxes.ts';
import {
  diffFile,
  fileHistory,
  getSnapshot,
  listChanges,
  listFolder,
  openFile,
  statPath,
  zipFolder,
} from '../../core/snapshots/index.ts';
import type { Actor } from '../../core/tenancy/actor.ts';
import { sendDownload, sendPdf } from '../download.ts';
import type { Handlers } from '../routes.ts';
import { fileIn } from '../upload.ts';

type Snapshot = Row<'snapshots'>;
interface Asking<Query> {
  actor: Actor;
  params: { id: string };
  query: Query;
}

export const files: Handlers<'files'> = (services, api) => {
  const { db } = services;

  async function snapshotFor({ actor, params, query }: Asking<FileQuery>): Promise<Snapshot> {
    const snapshot = await findSnapshot(db, actor, params.id, query.snapshotId);
    if (!snapshot) throw new Refusal('not_found', 'This sandbox has no files yet.');
    return snapshot;
  }

  async function spanFor({ actor, params, query }: Asking<SpanQuery>): Promise<[Snapshot | null, Snapshot]> {
    const from = query.from ? await getSandboxSnapshot(db, actor, params.id, query.from) : null;
    return [from, await getSandboxSnapshot(db, actor, params.id, query.to)];
  }

  return {
    upload: ({ actor, query, raw }) => receiveUpload(services, actor, query.name, fileIn(raw, query.name)),
    list: async ({ actor, params, query: { snapshotId, path, after } }) => {
      const snapshot = await findSnapshot(db, actor, params.id, snapshotId);
      return snapshot ? listFolder(services, snapshot, path, { after }) : { path, entries: [], next: null };
    },
    info: async (request) => {
      const { path } = request.query;
      const info = await statPath(services, await snapshotFor(request), path);
      if (!info) throw new Refusal('not_found', `There is no ${path} in this sandbox's snapshot.`);
      return info;
    },
    download: async (request, reply) => {
      const { path } = request.query;
      return sendDownload(reply, path, await openFile(services, await snapshotFor(request), path));
    },
    downloadPages: async (request, reply) => {
      const { id: snapshotId } = await snapshotFor(request);
      return sendPdf(
        reply,
        await api.findPages({ snapshotId, path: request.query.path, memberId: request.actor.memberId }),
      );
    },
    downloadZip: async (request, reply) => {
      const { path } = request.query;
      const body = zipFolder(services, await snapshotFor(request), path);
      return sendDownload(reply, `${path.replace(/^\.$|(?<!\/)\/+$/, '') || 'workspace'}.zip`, { body });
    },
    versions: async ({ actor, params, query }) =>
      fileHistory(services, (await getSandbox(db, actor, params.id)).id, query.path),
    readText: ({ actor, params, query }) => readText(services, actor, params.id, query.path),
    saveText: ({ actor, params, body }) => saveText({ db: services.db, workers: api.workers }, actor, params.id, body),
    changes: async (request) => listChanges(services, ...(await spanFor(request))),
    diff: async (request) => diffFile(services, ...(await spanFor(request)), request.query.path),
    artifacts: ({ actor, params }) => listArtifacts(db, actor, params.id),
    downloadArtifact: async ({ actor, params }, reply) => {
      const { snapshotId, path } = await getArtifact(db, actor, params.id);
      return sendDownload(reply, path, await openFile(services, await getSnapshot(db, snapshotId), path));
    },
    downloadArtifactPages: async ({ actor, params }, reply) => {
      const { snapshotId, path } = await getArtifact(db, actor, params.id);
      return sendPdf(reply, await api.findPages({ snapshotId, path, memberId: actor.memberId }));
    },
    downloadScreenshot: async ({ actor, params }, reply) => {
      const image = await getScreenshot(services.db, actor, params.id);
      return sendDownload(reply, 'screenshot.jpg', { body: Readable.from([image]), size: image.length });
    },
  };
};
