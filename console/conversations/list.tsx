import { Link } from '@tanstack/react-router';
import { clsx } from 'clsx';
import { Ellipsis, Users } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Conversation } from '../../client/index.ts';
import { useRead } from '../app/queries.ts';
import { IconButton, Loaded, ShowMore, SIDEBAR_ROW, SidebarGroup } from '../ui/index.ts';
import { ConversationMenu } from './menu.tsx';
import { useConversations } from './queries.ts';
import { useStrings } from './strings.ts';

const DAY_MS = 86_400_000;

export function ConversationList(): ReactNode {
  const t = useStrings();
  const { data: pinned = [] } = useConversations({ pinned: true });
  const recent = useConversations({ pinned: false });
  const { data: running } = useRead('runs.list', [{ status: 'running' }], {
    refetchInterval: ({ state }) => (state.data?.items.length ? 3000 : 15_000),
  });
  const busy = new Set(running?.items.map(({ conversationId }) => conversationId));
  const group = (title: string, conversations: Conversation[]): ReactNode => (
    <SidebarGroup key={title} title={title}>
      {conversations.map((conversation) => (
        <Row key={conversation.id} conversation={conversation} busy={busy.has(conversation.id)} />
      ))}
    </SidebarGroup>
  );
  return (
    <>
      {pinned.length > 0 && group(t.pinned, pinned)}
      <Loaded query={recent} empty={pinned.length === 0 && <p className="px-2.5 py-5 text-xs text-faint">{t.none}</p>}>
        {(items) => [...Map.groupBy(items, periodOf)].map(([period, inIt]) => group(t.periods[period], inIt))}
      </Loaded>
      <ShowMore query={recent} />
    </>
  );
}

function periodOf({ updatedAt }: Conversation): 'today' | 'week' | 'earlier' {
  const beforeToday = new Date().setHours(0, 0, 0, 0) - Date.parse(updatedAt);
  if (beforeToday <= 0) return 'today';
  return beforeToday <= 7 * DAY_MS ? 'week' : 'earlier';
}

function Row({ conversation, busy }: { conversation: Conversation; busy: boolean }): ReactNode {
  const t = useStrings();
  const { id, title, kind } = conversation;
  const opener = (
    <IconButton
      size="sm"
      icon={Ellipsis}
      label={t.actionsFor(title)}
      className="absolute end-0.5 opacity-0 group-hover:opacity-100 focus-visible:opacity-100 aria-expanded:opacity-100 pointer-coarse:opacity-100"
    />
  );
  return (
    <li className="group relative flex items-center">
      <Link
        to="/conversations/$conversationId"
        params={{ conversationId: id }}
        className={clsx(
          SIDEBAR_ROW,
          'flex-1 group-hover:pe-8 group-has-[button:focus-visible,[aria-expanded=true]]:pe-8 pointer-coarse:pe-8',
        )}
      >
        <span className="flex-1 truncate">{title}</span>
        {busy && (
          <span
            role="img"
            aria-label={t.working}
            className="size-1.5 shrink-0 animate-breathe rounded-full bg-accent"
          />
        )}
        {kind === 'group' && <Users role="img" aria-label={t.group} className="size-3.5 text-faint" />}
      </Link>
      <ConversationMenu conversation={conversation} trigger={opener} />
    </li>
  );
}
