import { Link, useNavigate } from '@tanstack/react-router';
import { GitFork, PanelRight, Share, UserPlus, Users } from 'lucide-react';
import { memo, useState, type ReactNode } from 'react';
import type { Conversation } from '../../client/index.ts';
import { client } from '../app/client.ts';
import { useMemberNames } from '../app/session.tsx';
import { HandOverDialog } from '../conversations/hand-over.tsx';
import { ConversationMenu } from '../conversations/menu.tsx';
import { PeopleDialog } from '../conversations/people.tsx';
import { ShareDialog } from '../conversations/share.tsx';
import { useStrings as useConversationStrings } from '../conversations/strings.ts';
import { useTopics } from '../topics/queries.ts';
import { Avatar, Badge, IconButton, MenuItem, TopBar, useTitle } from '../ui/index.ts';
import { useChat } from './context.ts';
import { useStrings } from './strings.ts';

const SHOWN_FACES = 3;

interface HeaderProps {
  conversation: Conversation;
  panelOpen: boolean;
}

export const Header = memo(function Header({ conversation, panelOpen }: HeaderProps): ReactNode {
  const [t, words] = [useStrings(), useConversationStrings()];
  const navigate = useNavigate();
  const nameOf = useMemberNames();
  const { readOnly, show } = useChat();
  const { id, title, kind, participantIds, forkedFromId } = conversation;
  const topic = useTopics().data?.find((each) => each.id === conversation.topicId);
  const [dialog, setDialog] = useState<'share' | 'people'>();
  const close = (): void => setDialog(undefined);
  useTitle(title);
  return (
    <TopBar>
      <div className="flex min-w-0 flex-1 items-center gap-2 ps-2">
        {topic && (
          <Link
            to="/topics/$topicId"
            params={{ topicId: topic.id }}
            className="max-w-40 shrink-0 truncate text-faint hover:text-ink max-sm:hidden"
          >
            {topic.name} /
          </Link>
        )}
        <h1 className="truncate font-medium">{title}</h1>
        {conversation.archived && <Badge>{words.archived}</Badge>}
        {forkedFromId && (
          <Link
            to="/conversations/$conversationId"
            params={{ conversationId: forkedFromId }}
            aria-label={t.origin}
            title={t.origin}
            className="p-1 text-faint hover:text-ink"
          >
            <GitFork />
          </Link>
        )}
      </div>
      {kind === 'group' && (
        <button
          type="button"
          aria-label={words.people}
          onClick={() => setDialog('people')}
          className="flex h-8 items-center -space-x-1 rounded-lg px-1.5 hover:bg-hover"
        >
          {participantIds.slice(0, SHOWN_FACES).map((memberId) => (
            <Avatar key={memberId} name={nameOf(memberId)} className="ring-2 ring-canvas" />
          ))}
          {participantIds.length > SHOWN_FACES && (
            <span className="ps-2.5 text-xs text-faint">+{participantIds.length - SHOWN_FACES}</span>
          )}
        </button>
      )}
      {!readOnly && <IconButton icon={Share} label={words.share} onClick={() => setDialog('share')} />}
      <ConversationMenu conversation={conversation}>
        <MenuItem
          icon={kind === 'group' ? Users : UserPlus}
          disabled={readOnly && kind === 'direct'}
          onSelect={() => setDialog('people')}
        >
          {kind === 'group' ? words.people : words.handOver}
        </MenuItem>
      </ConversationMenu>
      {!panelOpen && <IconButton icon={PanelRight} label={t.panel} onClick={() => show({ tab: 'artifacts' })} />}
      {dialog === 'share' && <ShareDialog conversationId={id} onClose={close} />}
      {dialog === 'people' && kind === 'direct' && <HandOverDialog conversation={conversation} onClose={close} />}
      {dialog === 'people' && kind === 'group' && (
        <PeopleDialog
          of={conversation}
          api={client.conversations}
          description={words.aboutPeople}
          onLeft={() => navigate({ to: '/' })}
          onClose={close}
        />
      )}
    </TopBar>
  );
});
