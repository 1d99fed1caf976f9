import { participants } from '../callers.ts';
import { type Expectations, type World } from '../world.ts';

const reading = (path: string) => ({
  allows: participants('viewer'),
  request: ({ group, snapshot }: World) => ({ params: { id: group.sandboxId }, query: { path, to: snapshot.id } }),
});

export default {
  listFolder: reading(''),
  downloadFolder: reading(''),
  getFileInfo: reading('a.txt'),
  downloadFile: reading('a.txt'),
  // Whoever may read it learns that a text file has no pages.
  downloadFilePages: { ...reading('a.txt'), status: 400 },
  listFileVersions: reading('a.txt'),
  listChanges: reading(''),
  diffFile: reading('a.txt'),
} satisfies Expectations;
