import { useNavigate } from '@tanstack/react-router';
import { useState, type ReactNode, type Ref } from 'react';
import type { ModelChoice } from '../../client/index.ts';
import { RolePicker } from '../agent/role-picker.tsx';
import { client } from '../app/client.ts';
import { refresh } from '../app/queries.ts';
import { ModelPicker } from '../models/choice.tsx';
import { Composer, type ComposerHandle, type Outgoing } from './composer/composer.tsx';

/** A composer whose message begins a conversation. */
export function Starter({ topicId, ref }: { topicId?: string; ref?: Ref<ComposerHandle> }): ReactNode {
  const navigate = useNavigate();
  const [role, setRole] = useState<string>();
  const [choice, setChoice] = useState<ModelChoice>({});
  async function start(message: Outgoing): Promise<void> {
    const { conversationId } = await client.runs.start({ ...message, ...choice, topicId, role, trigger: 'console' });
    void refresh('conversations', 'runs');
    await navigate({ to: '/conversations/$conversationId', params: { conversationId } });
  }
  return (
    <Composer ref={ref} draftKey={topicId ?? 'new'} typing={{ role, model: choice.model }} onSend={start}>
      <RolePicker value={role} onChange={setRole} />
      <ModelPicker choice={choice} onChange={(chosen) => setChoice(chosen)} />
    </Composer>
  );
}
