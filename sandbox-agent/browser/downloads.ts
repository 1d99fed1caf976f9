import { constants, existsSync } from 'node:fs';
import { copyFile, mkdir, rm } from 'node:fs/promises';
import { basename, join, parse } from 'node:path';
import { WORKSPACE } from '../../contracts/sandbox-protocol-constants.ts';
import { toFailure } from '../failure.ts';
import type { DevTools } from './devtools.ts';
import { PROFILE } from './profile.ts';
import type { Tab } from './tab.ts';

const DOWNLOADS = `${WORKSPACE}/downloads`;
/** Until a file is whole, so that no snapshot holds half of one. */
const UNFINISHED = `${PROFILE}/unfinished`;

interface Begun {
  guid: string;
  frameId: string;
  suggestedFilename: string;
}

export async function watchDownloads(devtools: DevTools, tabOf: (frameId: string) => Tab | undefined): Promise<void> {
  const running = new Map<string, { name: string; tab: Tab | undefined }>();

  devtools.on<Begun>('Browser.downloadWillBegin', ({ guid, frameId, suggestedFilename }) => {
    const tab = tabOf(frameId);
    running.set(guid, { name: basename(suggestedFilename) || 'download', tab });
    tab?.visit.downloads.add(guid);
  });

  async function finish(guid: string, state: string): Promise<void> {
    const { name, tab } = running.get(guid) ?? {};
    if (!name || state === 'inProgress') return;
    running.delete(guid);
    const outcome =
      state === 'completed'
        ? await keep(join(UNFINISHED, guid), name).catch((error) => toFailure(error, `save ${name}`).message)
        : `The download of ${name} broke off.`;
    tab?.visit.tell(outcome);
    tab?.visit.downloads.delete(guid);
  }
  devtools.on<{ guid: string; state: string }>(
    'Browser.downloadProgress',
    ({ guid, state }) => void finish(guid, state),
  );

  const behavior = { behavior: 'allowAndName', downloadPath: UNFINISHED, eventsEnabled: true };
  await devtools.send('Browser.setDownloadBehavior', behavior);
}

async function keep(source: string, wanted: string): Promise<string> {
  const { name, ext } = parse(wanted);
  await mkdir(DOWNLOADS, { recursive: true });
  let path = join(DOWNLOADS, wanted);
  for (let copy = 2; existsSync(path); copy++) path = join(DOWNLOADS, `${name} (${copy})${ext}`);
  await copyFile(source, path, constants.COPYFILE_EXCL);
  await rm(source);
  return `Downloaded ${path}`;
}
