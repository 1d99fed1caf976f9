import { useNavigate } from '@tanstack/react-router';
import { Search } from 'lucide-react';
import { useId, useState, type KeyboardEvent, type ReactNode } from 'react';
import type { Conversation } from '../../client/index.ts';
import { Badge, Button, Dialog, Input, Loaded, Time } from '../ui/index.ts';
import { useConversations } from './queries.ts';
import { useStrings } from './strings.ts';

const SHOWN = 10;
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

export function SearchDialog({ onClose }: { onClose: () => void }): ReactNode {
  const t = useStrings();
  const navigate = useNavigate();
  const listId = useId();
  const [search, setSearch] = useState('');
  const [place, setPlace] = useState(0);
  const current = useConversations({ search, limit: SHOWN });
  const archived = useConversations({ search, limit: SHOWN, archived: true });
  const found = [...(current.data ?? []), ...(archived.data ?? [])].slice(0, SHOWN);

  function open({ id }: Conversation): void {
    onClose();
    void navigate({ to: '/conversations/$conversationId', params: { conversationId: id } });
  }

  function searchEverything(): void {
    onClose();
    void navigate({ to: '/search', search: { q: search } });
  }

  function onKeyDown(event: KeyboardEvent): void {
    const [step, chosen] = [STEPS[event.key], found[place]];
    if (event.key === 'Enter' && !event.nativeEvent.isComposing && !chosen && current.data) searchEverything();
    if (event.nativeEvent.isComposing || !chosen) return;
    if (step) setPlace((place + step + found.length) % found.length);
    if (event.key === 'Enter' && !current.isPlaceholderData) open(chosen);
    if (step || event.key === 'Enter') event.preventDefault();
  }

  return (
    <Dialog title={t.search} wide onClose={onClose}>
      <Input
        role="combobox"
        aria-label={t.search}
        aria-expanded={found.length > 0}
        aria-controls={listId}
        aria-activedescendant={found[place]?.id}
        placeholder={t.searchHint}
        maxLength={200}
        value={search}
        onChange={(event) => {
          setSearch(event.target.value);
          setPlace(0);
        }}
        onKeyDown={onKeyDown}
      />
      <Loaded query={current} isEmpty={() => found.length === 0} none={t.noMatch}>
        {() => (
          <ul id={listId} role="listbox" aria-label={t.search}>
            {found.map((conversation, index) => (
              <li
                key={conversation.id}
                id={conversation.id}
                role="option"
                aria-selected={index === place}
                onPointerMove={() => setPlace(index)}
                onClick={() => open(conversation)}
                className="flex h-10 cursor-pointer items-center gap-3 rounded-lg px-3 aria-selected:bg-hover"
              >
                <span className="flex-1 truncate">{conversation.title}</span>
                {conversation.archived && <Badge>{t.archived}</Badge>}
                <Time at={conversation.updatedAt} className="text-xs text-faint" />
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      <Button icon={Search} onClick={searchEverything}>
        {t.searchEverything}
      </Button>
    </Dialog>
  );
}
