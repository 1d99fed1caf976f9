import { useNavigate, useParams } from '@tanstack/react-router';
import { Pencil, Trash2, Users } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Topic } from '../../client/index.ts';
import { client, codeOf } from '../app/client.ts';
import { refresh, useRead } from '../app/queries.ts';
import { useCanWrite, useIsSteward } from '../app/session.tsx';
import { Starter } from '../chat/starter.tsx';
import { PeopleDialog } from '../conversations/people.tsx';
import { ConversationRows } from '../conversations/rows.tsx';
import { Missing } from '../shell/missing.tsx';
import { Badge, Button, Confirm, Empty, IconButton, Loaded, Page, Section } from '../ui/index.ts';
import { EditTopicDialog } from './dialogs.tsx';
import { useStrings } from './strings.ts';

export default function TopicPage(): ReactNode {
  const { topicId = '' } = useParams({ strict: false });
  const topic = useRead('topics.get', [topicId]);
  if (codeOf(topic.error) === 'not_found') return <Missing find={(other) => other.topics.get(topicId)} />;
  return <Loaded query={topic}>{(data) => <TopicView key={data.id} topic={data} />}</Loaded>;
}

function TopicView({ topic }: { topic: Topic }): ReactNode {
  const t = useStrings();
  const navigate = useNavigate();
  const [canWrite, steward] = [useCanWrite(), useIsSteward(topic)];
  const [dialog, setDialog] = useState<'edit' | 'people' | 'delete'>();
  const close = (): void => setDialog(undefined);
  async function remove(): Promise<void> {
    await client.topics.delete(topic.id);
    await navigate({ to: '/' });
    await refresh('topics');
  }
  const actions = (
    <>
      <Badge tone={topic.shared ? 'accent' : 'neutral'}>{topic.shared ? t.shared : t.private}</Badge>
      <Button icon={Users} onClick={() => setDialog('people')}>
        {t.people}
      </Button>
      <Button icon={Pencil} disabled={!canWrite} onClick={() => setDialog('edit')}>
        {t.edit}
      </Button>
      <IconButton icon={Trash2} label={t.delete} disabled={!steward} onClick={() => setDialog('delete')} />
    </>
  );
  const instructions = <p className="line-clamp-4 whitespace-pre-wrap">{topic.instructions || t.noInstructions}</p>;
  return (
    <Page title={topic.name} description={instructions} actions={actions}>
      <Starter topicId={topic.id} />
      <Section title={t.conversations}>
        <ConversationRows filter={{ topicId: topic.id }} empty={<Empty title={t.none} />} />
      </Section>
      {dialog === 'edit' && <EditTopicDialog topic={topic} onClose={close} />}
      {dialog === 'people' && (
        <PeopleDialog
          of={topic}
          api={client.topics}
          description={t.aboutPeople}
          onLeft={() => navigate({ to: '/' })}
          onClose={close}
        />
      )}
      {dialog === 'delete' && (
        <Confirm title={t.deleteTitle} description={t.deleteWarning} onConfirm={remove} onClose={close} />
      )}
    </Page>
  );
}
