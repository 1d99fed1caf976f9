import { useNavigate } from '@tanstack/react-router';
import { useState, type ReactNode } from 'react';
import { client } from '../app/client.ts';
import { refresh } from '../app/queries.ts';
import { Field, FormDialog, Input, type ReadField } from '../ui/index.ts';
import { PeoplePicker } from './people.tsx';
import { useStrings } from './strings.ts';

export function NewGroupDialog({ onClose }: { onClose: () => void }): ReactNode {
  const t = useStrings();
  const navigate = useNavigate();
  const [participantIds, setParticipantIds] = useState<string[]>([]);
  async function create(text: ReadField): Promise<void> {
    const { id } = await client.conversations.create({ title: text('title').trim() || undefined, participantIds });
    void refresh('conversations');
    await navigate({ to: '/conversations/$conversationId', params: { conversationId: id } });
  }
  return (
    <FormDialog
      title={t.newGroup}
      description={t.aboutGroups}
      action={t.create}
      disabled={participantIds.length === 0}
      onSubmit={create}
      onClose={onClose}
    >
      <Field label={t.title} hint={t.optional}>
        <Input name="title" maxLength={200} autoComplete="off" />
      </Field>
      <PeoplePicker chosen={participantIds} onChange={setParticipantIds} />
    </FormDialog>
  );
}
