import { expect, vi } from 'vitest';
import type { Role } from '../../contracts/tenancy.ts';
import { ENDED_AT } from '../../core/channels/posts.ts';
import type { Stack } from '../support/stack.ts';
import { addMember, type Teammate } from '../support/team.ts';
import type { Person, Posted, StandIn } from './chat-service.ts';

export type Chatter = Teammate & Person;

export const PATIENCE = { timeout: 30_001, interval: 25 };

/** Set aside, not deleted: the bot would post a deleted one anew if it had yet to finish with it. */
const greetings = new WeakSet<Posted>();

/** Lets the workspace reach these stand-ins, and nothing else. */
export function admit(stack: Stack, ...standIns: StandIn[]) {
  return stack.client.network.set('workspace', { default: 'deny', allow: standIns.map(({ host }) => host) });
}

export async function untilStatus(stack: Stack, name: string, status: string) {
  const find = async () => (await stack.client.channels.list()).find((one) => one.name === name)!;
  await expect.poll(find, PATIENCE).toMatchObject({ status });
  return find();
}

/** One channel and its stand-in, as the people in a test use them. */
export function chatOf<Platform extends StandIn>(stack: Stack, name: string, standIn: Platform) {
  const postedIn = (chat: string) =>
    standIn.posted.filter((one) => one.chat === chat && !one.deleted && !greetings.has(one));

  async function until(chat: string, wanted: string | ((message: Posted) => unknown)): Promise<Posted> {
    const matches = typeof wanted === 'string' ? ({ text }: Posted) => text.includes(wanted) : wanted;
    return vi
      .waitUntil(() => postedIn(chat).find(matches), PATIENCE)
      .catch(() => expect.fail(`No message with ${String(wanted)} among ${JSON.stringify(postedIn(chat), null, 2)}`));
  }

  return {
    ...standIn,
    name,
    postedIn,
    until,
    untilButton: (chat: string, label: string) =>
      until(chat, ({ buttons }) => buttons.some((one) => one.label === label)),
    untilWhisper: async ({ account }: Person) =>
      (await vi.waitUntil(() => standIn.whispers.find((one) => one.account === account), PATIENCE)).text,
    /** Until all that was acknowledged has been handled, and every reply is over. */
    async untilIdle() {
      const events = stack.db.selectFrom('channelEvents').select('id').where('incoming', 'is not', null);
      const open = events
        .union(stack.db.selectFrom('channelReplies as reply').select('id').where(ENDED_AT, 'is', null))
        .union(stack.db.selectFrom('channelResults').select('id'));
      await expect.poll(() => open.execute(), PATIENCE).toEqual([]);
    },
    /** A new member with a linked account, and an empty chat. */
    async link(role: Role = 'member', options: Parameters<typeof addMember>[2] = {}): Promise<Chatter> {
      const chatter = { ...(await addMember(stack, role, options)), ...standIn.newPerson() };
      standIn.say(chatter, { text: (await chatter.client.channels.createLinkCode(name)).message });
      greetings.add(await until(chatter.chat, 'is linked to'));
      return chatter;
    },
  };
}

export const runsOf = async ({ client }: Teammate) => (await client.runs.list({})).items;
