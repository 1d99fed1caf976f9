import { useNavigate } from '@tanstack/react-router';
import { useState, type ReactNode } from 'react';
import type { Topic } from '../../client/index.ts';
import { client } from '../app/client.ts';
import { refresh } from '../app/queries.ts';
import { PeoplePicker } from '../conversations/people.tsx';
import { Checkbox, EditDialog, Field, FormDialog, Input, Textarea, type ReadField } from '../ui/index.ts';
import { useStrings } from './strings.ts';

export function NewTopicDialog({ onClose }: { onClose: () => void }): ReactNode {
  const t = useStrings();
  const navigate = useNavigate();
  const [participantIds, setParticipantIds] = useState<string[]>([]);
  const [apart, setApart] = useState(false);
  const shared = participantIds.length > 0;
  const ownSandbox = apart || shared;
  async function create(text: ReadField): Promise<void> {
    const [name, instructions] = [text('name'), text('instructions')];
    const { id } = await client.topics.create({ name, instructions, participantIds, ownSandbox });
    void refresh('topics');
    await navigate({ to: '/topics/$topicId', params: { topicId: id } });
  }
  return (
    <FormDialog title={t.newTopic} description={t.about} action={t.create} onSubmit={create} onClose={onClose}>
      <TopicFields />
      <PeoplePicker chosen={participantIds} onChange={setParticipantIds} />
      <Checkbox
        label={t.ownSandbox}
        hint={t.ownSandboxHint}
        checked={ownSandbox}
        disabled={shared}
        onChange={() => setApart(!apart)}
      />
    </FormDialog>
  );
}

export function EditTopicDialog({ topic, onClose }: { topic: Topic; onClose: () => void }): ReactNode {
  const t = useStrings();
  return (
    <EditDialog
      title={t.editTopic}
      wide
      saved={{ name: topic.name, instructions: topic.instructions }}
      read={(text) => ({ name: text('name'), instructions: text('instructions') })}
      send={(body) => client.topics.change(topic.id, body)}
      onClose={onClose}
    >
      <TopicFields topic={topic} />
    </EditDialog>
  );
}

function TopicFields({ topic }: { topic?: Topic }): ReactNode {
  const t = useStrings();
  return (
    <>
      <Field label={t.name}>
        <Input name="name" required maxLength={100} autoComplete="off" defaultValue={topic?.name} />
      </Field>
      <Field label={t.instructions} hint={t.instructionsHint}>
        <Textarea name="instructions" rows={topic ? 10 : 4} defaultValue={topic?.instructions} />
      </Field>
    </>
  );
}
