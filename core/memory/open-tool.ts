import { z } from 'zod';
import { describePlace, locate, splitParts, withHeadings, type Part } from '../../contracts/places.ts';
import { readAuthored } from '../conversations/readable.ts';
import type { Database } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import { withNotes } from '../tools/notes.ts';
import { defineTool, type Tool } from '../tools/tool.ts';
import { endOfPart, MIN_PART_BYTES } from '../web/parts.ts';
import { disarm, markUntrusted, onlyUntrusted } from '../web/untrusted.ts';
import { conversationsInReach, type Reader } from './access.ts';
import { getDocument } from './knowledge.ts';
import { requireReader } from './tools.ts';

interface Opened {
  title: string;
  text: string;
  parts: Part[];
  /** Where the link points. Undefined if there is no such place. */
  start: number | undefined;
  /** Some of it is a stranger's text. A part may begin inside that, so each is marked as a whole. */
  hasStrangers?: boolean;
}

const LINK = /\b(doc|cnv)_[\da-z]{1,40}/;
/** For our own lines around a part. */
const FRAME_BYTES = 400;

export const createOpenSearchHit = ({ db }: { db: Database }): Tool =>
  defineTool({
    name: 'open_search_hit',
    description: 'Read a document or a past conversation that search_memory found, from the place that its link names.',
    input: z.object({
      link: z.string().min(1).max(4000),
      offset: z.int().min(0).optional().describe('The character to go on from. 0 is the beginning.'),
    }),
    effect: 'none',
    title: ({ link }) => (link.includes('cnv_') ? 'Open a past conversation' : 'Open a document'),
    async run({ link, offset }, { run, room }) {
      const reader = await requireReader(db, run);
      const [address = '', fragment = ''] = link.split('#');
      const [id, kind] = LINK.exec(address) ?? [];
      if (!id)
        throw new Refusal('invalid', 'Give the link of a document or a conversation, as search_memory shows it.');
      if (kind === 'doc') return { text: showPart(await openDocument(db, reader, id, fragment), offset, room) };

      // An event is a stranger's text that nobody watches, and the answer may go to a chat or a webhook.
      if (run.trigger === 'trigger') throw new Refusal('forbidden', "A trigger's run cannot open past conversations.");
      const text = showPart(await openConversation(db, reader, id, fragment), offset, room);
      // This conversation may one day be handed over, and its new readers have no right to that one.
      return reader.sharedIn
        ? { text }
        : { text: 'A past conversation, which only the model was shown.', personal: text };
    },
  });

async function openDocument(db: Database, reader: Reader, id: string, fragment: string): Promise<Opened> {
  const document = await getDocument(db, reader, id);
  const { text, parts } = withHeadings(document);
  const from = locate(fragment, document);
  const bare = splitParts(document);
  const index = bare.findLastIndex((part) => part.from <= (from ?? 0));
  // The headings have moved the text along. A part's own is kept with it.
  const [begins, ends] = [bare[index]?.from, bare[index + 1]?.from ?? document.text.length];
  const moved = from === begins ? parts[index]?.from : (parts[index + 1]?.from ?? text.length) - ends + (from ?? 0);
  return { title: document.name, text, parts, start: from === undefined ? undefined : moved };
}

/** What people and the agent said, as in the index. Tool output and notes may hold what was for one reader's eyes. */
async function openConversation(db: Database, reader: Reader, id: string, messageId: string): Promise<Opened> {
  const conversation = await db
    .selectFrom('conversations')
    .select(['id', 'workspaceId', 'rewound', 'lastSeq', 'title'])
    .where('id', '=', id)
    .where(conversationsInReach(reader))
    .executeTakeFirst();
  if (!conversation) {
    const why = reader.sharedIn ? ' Others read along here, so private ones and other groups are closed.' : '';
    throw new Refusal('not_found', `There is no conversation ${id} that can be opened from here.${why}`);
  }
  let [text, start, asked, hasStrangers] = ['', 0, 0, false];
  for (const { author, message } of await readAuthored(db, conversation)) {
    if ((message.role !== 'user' && message.role !== 'assistant') || !message.text.trim()) continue;
    if (message.role === 'user') asked = text.length;
    // An answer makes little sense without its question.
    if (message.id === messageId) start = asked;
    hasStrangers ||= onlyUntrusted(message.text) !== '';
    text += `## ${author}, ${message.createdAt.slice(0, 16).replace('T', ' ')} UTC\n\n${message.text.trim()}\n\n`;
  }
  return { title: conversation.title, text: text.trimEnd(), parts: [], start, hasStrangers };
}

function showPart(
  { title, text, parts, start, hasStrangers }: Opened,
  offset: number | undefined,
  room: number,
): string {
  const from = offset ?? start ?? 0;
  if (from > 0 && from >= text.length)
    throw new Refusal('invalid', `The offset is past the end: the text has ${text.length} characters.`);
  const within = parts.findLast((part) => part.from <= from);
  const heading =
    within && within.from < from && describePlace(within) ? `${title}, within ${describePlace(within)}` : title;
  // Disarming a tag takes two bytes more.
  const bytes = Math.floor((room - FRAME_BYTES - Buffer.byteLength(heading)) * 0.8);
  const end = endOfPart(text, from, Math.max(MIN_PART_BYTES, bytes));
  const onward = end < text.length ? ` Go on with offset ${end}.` : '';
  return withNotes((hasStrangers ? markUntrusted : disarm)(`${heading}\n\n${text.slice(from, end)}`), [
    offset === undefined && start === undefined ? 'It has no such place now, so this is its beginning.' : undefined,
    from > 0 || onward ? `Characters ${from} to ${end} of ${text.length}.${onward}` : undefined,
  ]);
}
