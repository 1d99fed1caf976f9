import { useState, type ReactNode } from 'react';
import { client } from '../app/client.ts';
import { useRead } from '../app/queries.ts';
import { useMe } from '../app/session.tsx';
import { defineStrings } from '../app/strings.ts';
import { enterWorkspace } from '../app/workspace.ts';
import { Button, EditDialog, Field, Input, List, ListRow, Prompt, Section, type ReadField } from '../ui/index.ts';

const useStrings = defineStrings({
  en: {
    title: 'Its data',
    kept: (days: number | null) => (days ? `Deleted after ${days} idle days` : 'Kept until someone deletes them'),
    change: 'Change',
    days: 'Idle days',
    aboutRetention: 'Conversations that are already older are deleted within minutes. Leave it empty to keep all.',
    deletion: 'Delete this workspace',
    aboutDeletion: 'Its conversations, files, memory, secrets and audit log are deleted for everyone, for good.',
    confirmation: (name: string) => `Type “${name}” to confirm`,
  },
  zh: {
    title: '工作区数据',
    kept: (days) => (days ? `闲置 ${days} 天后删除` : '一直保留，直到有人删除'),
    change: '更改',
    days: '闲置天数',
    aboutRetention: '已超过期限的对话会在几分钟内删除。留空则全部保留。',
    deletion: '删除此工作区',
    aboutDeletion: '其中的对话、文件、记忆、密钥和审计日志将对所有人永久删除。',
    confirmation: (name) => `输入“${name}”以确认`,
  },
});

export function WorkspaceData(): ReactNode {
  const [t, { workspace }] = [useStrings(), useMe()];
  const [open, setOpen] = useState<'retention' | 'deletion'>();
  const close = (): void => setOpen(undefined);
  const { data: retention } = useRead('workspaces.retention');
  return (
    <Section title={t.title}>
      <List>
        <ListRow title={t.conversations} detail={retention && t.kept(retention.conversationDays)}>
          <Button size="sm" disabled={!retention} onClick={() => setOpen('retention')}>
            {t.change}
          </Button>
        </ListRow>
        {workspace.role === 'owner' && (
          <ListRow title={t.deletion} detail={t.aboutDeletion}>
            <Button size="sm" variant="danger" onClick={() => setOpen('deletion')}>
              {t.delete}
            </Button>
          </ListRow>
        )}
      </List>
      {open === 'retention' && (
        <EditDialog
          title={t.conversations}
          description={t.aboutRetention}
          saved={retention}
          read={(text: ReadField) => ({ conversationDays: text('days') ? Number(text('days')) : null })}
          send={client.workspaces.setRetention}
          onClose={close}
        >
          <Field label={t.days}>
            <Input name="days" type="number" min={1} defaultValue={retention?.conversationDays ?? ''} />
          </Field>
        </EditDialog>
      )}
      {open === 'deletion' && (
        <Prompt
          title={t.deletion}
          description={t.aboutDeletion}
          label={t.confirmation(workspace.name)}
          action={t.delete}
          onSubmit={(name) => client.workspaces.delete(name).then(() => enterWorkspace(null))}
          onClose={close}
        />
      )}
    </Section>
  );
}
