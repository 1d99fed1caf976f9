import type { ReactNode } from 'react';
import type { AutomationTask, Destination } from '../../client/index.ts';
import { rolesInForce } from '../agent/queries.ts';
import { linesOf } from '../app/lines.ts';
import { useRead } from '../app/queries.ts';
import { ChoiceFields, readChoice } from '../models/choice.tsx';
import { useTopics } from '../topics/queries.ts';
import { Checkbox, Field, LITERAL, Select, Textarea, type ReadField } from '../ui/index.ts';
import { useStrings } from './strings.ts';

export function spellDestination(destination: Destination): string {
  return 'webhook' in destination ? destination.webhook : `${destination.channel}/${destination.chat}`;
}

export function readTask(text: ReadField): AutomationTask {
  return {
    name: text('name'),
    prompt: text('prompt'),
    conversation: text('conversation') as AutomationTask['conversation'],
    topicId: text('topicId') || undefined,
    shared: Boolean(text('shared')) || undefined,
    role: text('role') || undefined,
    ...readChoice(text),
    deliverTo: linesOf(text('deliverTo')).map((line) => {
      const [name = '', ...chat] = line.trim().split('/');
      return chat.length > 0 ? { channel: name, chat: chat.join('/') } : { webhook: name };
    }),
  };
}

interface ChoiceProps {
  label: string;
  name: string;
  value?: string;
  /** The text of each value. */
  options: Record<string, string>;
}

/** Its value stays on offer while the options load, and after it has left them, so that saving never changes it unseen. */
export function Choice({ label, name, value, options }: ChoiceProps): ReactNode {
  const offered = value && !Object.hasOwn(options, value) ? { ...options, [value]: value } : options;
  return (
    <Field label={label}>
      <Select name={name} defaultValue={value} options={offered} />
    </Field>
  );
}

/** The settings that most people leave alone, after those given as children. */
export function TaskOptions({ task, children }: { task?: AutomationTask; children: ReactNode }): ReactNode {
  const t = useStrings();
  const { data: topics = [] } = useTopics();
  const { data: settings } = useRead('agent.settings');
  const { data: webhooks = [] } = useRead('webhooks.list');
  const { data: channels = [] } = useRead('channels.list');
  const chats = channels.flatMap(({ name, chats: groups }) => [
    `${name}/me`,
    ...groups.map((group) => `${name}/${group.id} = ${group.name}`),
  ]);
  const roles = Object.fromEntries((settings ? rolesInForce(settings) : []).map(({ name }) => [name, name]));
  const topicNames = Object.fromEntries(topics.map(({ id, name }) => [id, name]));
  return (
    <details>
      <summary className="cursor-pointer font-medium text-soft">{t.moreOptions}</summary>
      <div className="mt-4 grid grid-cols-1 gap-4">
        <div className="grid grid-cols-1 gap-4 sm:grid-cols-2">
          {children}
          <Choice label={t.conversation} name="conversation" value={task?.conversation} options={t.conversations} />
          <Choice label={t.topic} name="topicId" value={task?.topicId} options={{ '': t.noTopic, ...topicNames }} />
          <Choice label={t.role} name="role" value={task?.role} options={{ '': t.usualRole, ...roles }} />
        </div>
        <ChoiceFields choice={{ model: task?.model, effort: task?.effort }} />
        <Field
          label={t.deliverTo}
          hint={t.deliverToHint(
            webhooks.map(({ name }) => name),
            chats,
          )}
        >
          <Textarea
            name="deliverTo"
            rows={2}
            defaultValue={task?.deliverTo.map(spellDestination).join('\n')}
            {...LITERAL}
          />
        </Field>
        <Checkbox name="shared" label={t.shared} hint={t.sharedHint} defaultChecked={task?.shared} />
      </div>
    </details>
  );
}
