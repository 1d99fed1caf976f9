import { basename } from 'node:path/posix';
import { buffer } from 'node:stream/consumers';
import type { Artifact } from '../../contracts/artifacts.ts';
import { getSnapshot, openFile } from '../snapshots/index.ts';
import { failedWith, type Card } from './adapter.ts';
import { openLink, plain } from './cards.ts';
import { attach, show, type Slot } from './posts.ts';
import type { Session } from './session.ts';
import { splitMarkdown } from './split.ts';

/** More would flood the chat. */
const MOST_PARTS = 5;

/** In one message, in several, or as a file, whichever the platform takes. The first part goes into `slot`. */
export async function showAnswer(session: Session, slot: Slot, text: string, link: string): Promise<void> {
  const { adapter, words } = session;
  const parts = splitMarkdown(text, adapter.limits);
  const tooMany = parts.length > MOST_PARTS;
  let whole = !tooMany;
  for (const [index, part] of (tooMany ? parts.slice(0, 1) : parts).entries()) {
    const partSlot = index === 0 ? slot : { ...slot, key: `${slot.key} ${index}` };
    const card = { text: part, footer: tooMany ? words.wholeAttached : undefined };
    if (await showOr(session, partSlot, card, { text: words.onlyAttached, footer: link })) continue;
    whole = false;
    break;
  }
  if (whole) return;
  const fileSlot = { ...slot, key: `${slot.key} file` };
  await attachOrLink(session, fileSlot, { name: 'reply.md', link, bytes: Buffer.byteLength(text) }, async () =>
    Buffer.from(text),
  );
}

/** False if the platform would not take the card, and the plainer one stands in. */
export async function showOr(session: Session, slot: Slot, card: Card, plainer: Card): Promise<boolean> {
  try {
    await show(session, slot, card);
    return true;
  } catch (error) {
    if (!failedWith(error, 'content')) throw error;
    await show(session, slot, plainer);
    return false;
  }
}

export function showArtifact(
  session: Session,
  slot: Slot,
  artifact: Pick<Artifact, 'id' | 'path' | 'bytes' | 'conversationId'>,
): Promise<void> {
  const { id, path, bytes, conversationId } = artifact;
  const link = openLink(session, `/conversations/${conversationId}`);
  return attachOrLink(session, slot, { name: basename(path), bytes, link }, async () => {
    const stored = session.db.selectFrom('artifacts').select('snapshotId').where('id', '=', id);
    const snapshot = await getSnapshot(session.db, (await stored.executeTakeFirstOrThrow()).snapshotId);
    return buffer((await openFile(session, snapshot, path)).body);
  });
}

async function attachOrLink(
  session: Session,
  slot: Slot,
  { name, bytes, link }: { name: string; bytes: number; link: string },
  read: () => Promise<Buffer>,
): Promise<void> {
  try {
    if (bytes > 0 && bytes <= session.adapter.limits.fileBytes) return await attach(session, slot, name, read);
  } catch (error) {
    if (!failedWith(error, 'content', 'refused')) throw error;
  }
  const card = { text: session.words.fileInConsole(plain(name)), footer: link };
  await show(session, { ...slot, key: `${slot.key} link` }, card);
}
