import { Link } from '@tanstack/react-router';
import { Hash, Plus, Users } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCanWrite } from '../app/session.tsx';
import { IconButton, SIDEBAR_ROW, SidebarGroup } from '../ui/index.ts';
import { useTopics } from './queries.ts';
import { useStrings } from './strings.ts';

export function TopicList({ onAdd }: { onAdd: () => void }): ReactNode {
  const t = useStrings();
  const canWrite = useCanWrite();
  const { data: topics = [] } = useTopics();
  if (!canWrite && topics.length === 0) return null;
  const add = canWrite && <IconButton size="sm" icon={Plus} label={t.newTopic} onClick={onAdd} />;
  return (
    <SidebarGroup title={t.topics} action={add}>
      {topics.map(({ id, name, shared }) => (
        <li key={id}>
          <Link to="/topics/$topicId" params={{ topicId: id }} className={SIDEBAR_ROW}>
            <Hash className="text-faint" />
            <span className="flex-1 truncate">{name}</span>
            {shared && <Users role="img" aria-label={t.shared} className="size-3.5 text-faint" />}
          </Link>
        </li>
      ))}
    </SidebarGroup>
  );
}
