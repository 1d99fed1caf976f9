import type { SaveText } from '../../contracts/files.ts';
import type {
  EditRequest,
  GlobRequest,
  GrepRequest,
  ReadRequest,
  WriteRequest,
  Written,
} from '../../contracts/sandbox-protocol.ts';
import { Failure } from '../failure.ts';
import type { Journal } from '../journal.ts';
import type { Routes } from '../server.ts';
import { editFile } from './edit.ts';
import { withPath } from './paths.ts';
import { readPart } from './read.ts';
import { saveText } from './save.ts';
import { findFiles, findLines } from './search.ts';
import { placeUpload } from './upload.ts';
import { requireSeen } from './versions.ts';
import { replaceFile } from './write.ts';

export function fileRoutes(journal: Journal): Routes {
  function change<Result>(callId: string, work: () => Promise<Result>): Promise<Result> {
    return journal.once(callId, (stop) => {
      if (stop.aborted) throw new Failure('conflict', 'The call was stopped before it changed anything.');
      return work();
    });
  }

  return {
    'POST /files/write': async (request) => {
      const { callId, path, content, seen } = await request.json<WriteRequest>();
      const write = async (target: string): Promise<Written> => {
        if (seen) await requireSeen(target, seen);
        return replaceFile(target, Buffer.from(content));
      };
      return change(callId, () => withPath('write', path, write));
    },
    'POST /files/edit': async (request) => {
      const edit = await request.json<EditRequest>();
      return change(edit.callId, () => withPath('edit', edit.path, (path) => editFile({ ...edit, path })));
    },
    'POST /files/save': async (request) => {
      const edit = await request.json<SaveText>();
      return withPath('save', edit.path, (path) => saveText({ ...edit, path }));
    },
    'POST /files/read': async (request) => {
      const wanted = await request.json<ReadRequest>();
      return withPath('read', wanted.path, (path) => readPart({ ...wanted, path }, request.signal));
    },
    'POST /files/glob': async (request) => findFiles(await request.json<GlobRequest>(), request.signal),
    'POST /files/grep': async (request) => findLines(await request.json<GrepRequest>(), request.signal),
    'PUT /uploads': ({ query, body }) => placeUpload(query.get('key') ?? '', query.get('name') ?? '', body),
  };
}
