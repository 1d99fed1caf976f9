import { stopRun } from '../actions/control-run.ts';
import { onRefusal, Refusal } from '../platform/errors.ts';
import { listPeople } from '../policy/terms.ts';
import type { ChatMessage } from './adapter.ts';
import { plain } from './cards.ts';
import { findCodes, readCommand } from './commands.ts';
import { findLinked, linkAccount, spendLinkCodes, unlinkAccount, type Linked } from './links.ts';
import { show } from './posts.ts';
import { consoleLink, type Session } from './session.ts';
import { startTask, type MessageEvent } from './tasks.ts';
import { findThread, forgetThread, noteChat } from './threads.ts';

export async function handleMessage(session: Session, event: MessageEvent): Promise<void> {
  const text = await respond(session, event).catch(onRefusal(({ message }) => message));
  if (text) await show(session, { ownerId: event.id, key: 'response', place: event.message.place }, { text });
}

/** Returns what to say at once. A task is answered by its run. */
async function respond(session: Session, event: MessageEvent): Promise<string | undefined> {
  const { db, channel, words } = session;
  const { message } = event;
  if (message.restored) return words.sendAgain;
  const command = readCommand(message.text);
  if (!message.direct) {
    const exposed = await spendLinkCodes(db, channel.id, findCodes(message.text));
    if (exposed || command?.name === 'link') return words.codeExposed;
  }
  if (command?.name === 'link') return link(session, message, command.code);
  const linked = await findLinked(db, channel.id, message.account);
  if (!linked) return words.stranger(consoleLink(session, '/settings/channels'));
  if (!message.direct) await noteChat(session, linked.actor, message.place.chat);

  switch (command?.name) {
    case 'stop':
      return stop(session, linked, message);
    case 'new':
      await forgetThread(session, linked, message);
      return words.startedAfresh;
    case 'unlink':
      await unlinkAccount(db, linked.actor, channel.name, linked.actor.memberId);
      return words.unlinked;
    case 'help':
      return words.help;
    default:
      // A bare mention in a thread points at what was said there.
      if (!message.text.trim() && message.files.length === 0 && !message.parent) return words.help;
      await startTask(session, linked, event);
      return undefined;
  }
}

async function link(session: Session, { account, place }: ChatMessage, code: string): Promise<string> {
  const { db, channel, words } = session;
  const owner = await db.transaction().execute(async (tx) => {
    const actor = await spendLinkCodes(tx, channel.id, [code]);
    const before = await findLinked(tx, channel.id, account);
    // Or a member who got a colleague to send their code would read all that the colleague says from then on.
    const taken = before && before.actor.memberId !== actor?.memberId;
    if (actor && !taken) await linkAccount(tx, channel, actor, { account, chat: place.chat });
    return actor;
  });
  // Also after a bad code: an attempt that died may have spent it.
  const linked = await findLinked(db, channel.id, account);
  const person = linked && (await listPeople(db, channel)).find(({ memberId }) => memberId === linked.actor.memberId);
  if (!person) return words.codeSpent(consoleLink(session, '/settings/channels'));
  const state = words.linked(plain(person.name, 60), person.email);
  if (!owner) return state;
  return `${state}\n\n${owner.memberId === person.memberId ? words.help : words.codeOfAnother}`;
}

/** Queued runs first, or one would start as the active one ends. */
async function stop(session: Session, linked: Linked, message: ChatMessage): Promise<string | undefined> {
  const thread = await findThread(session.db, session, linked, message);
  if (!thread) return session.words.nothingToStop;
  const runs = await session.db
    .selectFrom('runs')
    .select('id')
    .where('conversationId', '=', thread.conversationId)
    .where((eb) => eb.or([eb('status', '=', 'running'), eb.and({ status: 'queued', memberId: linked.actor.memberId })]))
    .orderBy('status')
    .execute();
  try {
    for (const { id } of runs) await stopRun(session, linked.actor, id);
  } catch (error) {
    if (error instanceof Refusal && error.code === 'not_found') return session.words.notYours;
    throw error;
  }
  return runs.length === 0 ? session.words.nothingToStop : undefined;
}
