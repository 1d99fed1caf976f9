import { Readable } from 'node:stream';
import { search } from '../../core/memory/find.ts';
import {
  acceptProposal,
  addMemory,
  changeMemory,
  deleteMemory,
  getMemory,
  listMemories,
  listRecalled,
  listVersions,
} from '../../core/memory/memories.ts';
import { getMemorySettings, setLearnFromMe } from '../../core/memory/settings.ts';
import { exportMemories, importMemories } from '../../core/memory/transfer.ts';
import { createEmbedder } from '../../core/models/embeddings/embedder.ts';
import { saveSetting } from '../../core/settings/save.ts';
import { sendDownload } from '../download.ts';
import type { Handlers } from '../routes.ts';

export const memory: Handlers<'memory'> = ({ db, config, log }) => {
  const searcher = { db, config, embedder: createEmbedder(config, log) };

  return {
    search: ({ actor, query }) => search(searcher, actor, query),
    list: ({ actor, query }) => listMemories(db, actor, query),
    get: ({ actor, params }) => getMemory(db, actor, params.id),
    add: ({ actor, body }) => db.transaction().execute((tx) => addMemory(tx, actor, body)),
    change: ({ actor, params, body }) => db.transaction().execute((tx) => changeMemory(tx, actor, params.id, body)),
    delete: ({ actor, params }) => db.transaction().execute((tx) => deleteMemory(tx, actor, params.id)),
    accept: ({ actor, params }) => db.transaction().execute((tx) => acceptProposal(tx, actor, params.id)),
    versions: ({ actor, params }) => listVersions(db, actor, params.id),
    recalled: ({ actor, params }) => listRecalled(db, actor, params.id),
    import: ({ actor, query, raw }) =>
      importMemories(searcher, actor, raw.iterator({ destroyOnReturn: false }), query.format),
    export: async ({ actor, query: { format } }, reply) => {
      const body = Readable.from([await exportMemories(db, actor, format)], { objectMode: false });
      return sendDownload(reply, format === 'jsonl' ? 'memory.jsonl' : 'memory.md', { body });
    },
    settings: ({ actor }) => getMemorySettings(db, actor),
    changeSettings: ({ actor, body: { learn, learnFromMe } }) =>
      db.transaction().execute(async (tx) => {
        if (learn !== undefined) await saveSetting(tx, actor, 'memory', { learn });
        if (learnFromMe !== undefined) await setLearnFromMe(tx, actor, learnFromMe);
        return getMemorySettings(tx, actor);
      }),
  };
};
