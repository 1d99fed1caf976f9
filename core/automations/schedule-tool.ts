import { z } from 'zod';
import { AutomationName } from '../../contracts/automations.ts';
import { OWN_CHAT } from '../../contracts/channels.ts';
import { Duration } from '../../contracts/durations.ts';
import { ScheduleDefinition } from '../../contracts/schedules.ts';
import { findAskingChat } from '../channels/destinations.ts';
import { getConversation } from '../conversations/conversations.ts';
import { updateRow } from '../platform/database.ts';
import { messageOf, Refusal } from '../platform/errors.ts';
import { derivedId } from '../platform/ids.ts';
import type { Services } from '../platform/services.ts';
import { isStartedByPerson } from '../runs/active-run.ts';
import { findActor } from '../tenancy/actor.ts';
import { linkInWorkspace } from '../tenancy/links.ts';
import { defineTool, type Tool } from '../tools/tool.ts';
import { findAutomation } from './access.ts';
import { storeSchedule } from './schedules.ts';
import { checkTiming, listTimes } from './timing.ts';
import { showTime } from './zones.ts';

const Input = z
  .object({
    name: z.string().pipe(AutomationName),
    prompt: z.string().trim().min(1).max(50_000).describe('The whole task.'),
    cron: z.string().max(200).optional(),
    every: z.string().pipe(Duration).optional().describe('30m, 2h'),
    at: z.string().max(40).optional().describe('2030-01-31T09:00'),
    timezone: z.string().max(100).describe("The person's, such as Europe/Berlin. Ask if you do not know it."),
    here: z.boolean().optional().describe('Run in this conversation, not in a new one each time.'),
  })
  // Before the gate, so that nobody is asked to confirm a schedule that cannot be made.
  .superRefine((timing, context) => {
    try {
      checkTiming(timing);
    } catch (error) {
      context.addIssue({ code: 'custom', message: messageOf(error) });
    }
  });

export function createScheduleTool({ db, config }: Pick<Services, 'db' | 'config'>): Tool {
  return defineTool({
    name: 'create_schedule',
    description: 'Have a task run later or regularly, if the person asks for that. Give one of cron, every and at.',
    input: Input,
    effect: 'ordered',
    isOffered: isStartedByPerson,
    confirmation: 'A schedule starts runs as you, when you are not there. Admins can read its task.',
    title: ({ name }) => `Schedule ${name}`,
    async run({ here, ...given }, { call, run: { memberId, conversationId, workspaceId } }) {
      const id = derivedId('sch', call.id);
      const chat = await findAskingChat(db, conversationId);
      // A new conversation would be the member's own, and a group would then read what came of their memory and secrets.
      const stays = here || (chat && chat.chat !== OWN_CHAT);
      const conversation = stays ? 'continue' : 'new';
      const definition = ScheduleDefinition.parse({ ...given, conversation, deliverTo: chat ? [chat] : [] });
      const schedule = await db.transaction().execute(async (tx) => {
        if (!(await findAutomation(tx, 'schedule', id))) {
          const actor = await findActor(tx, memberId);
          if (!actor) throw new Refusal('forbidden', 'The member who asked has left the workspace.');
          await storeSchedule(tx, actor, definition, { id });
          if (stays) {
            const { kind } = await getConversation(tx, actor, conversationId);
            await updateRow(tx, 'automations', id, { conversationId, inGroup: kind === 'group' });
          }
        }
        return findAutomation(tx, 'schedule', id);
      });
      const times = listTimes(definition, schedule?.nextAt ?? null, 3).map((time) => showTime(given.timezone, time));
      const page = linkInWorkspace(config, workspaceId, `/schedules/${id}`);
      const where = chat ? ' Each result is posted in this chat.' : '';
      return {
        text: `Scheduled. Next: ${times.join('; ')}.${where}\nThe person can change, pause or delete it at ${page}`,
      };
    },
  });
}
