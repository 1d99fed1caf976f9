import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Workspace } from '../../client/index.ts';
import { client } from '../app/client.ts';
import { useIsAdmin, useIsOrganizationAdmin, useMe } from '../app/session.tsx';
import { defineStrings } from '../app/strings.ts';
import { enterWorkspace } from '../app/workspace.ts';
import { Badge, Button, ConfirmButton, DialogButton, List, ListRow, Prompt, Section } from '../ui/index.ts';
import { NameForm } from './name-form.tsx';
import { useStrings as useTeamStrings } from './strings.ts';
import { WorkspaceData } from './workspace-data.tsx';

const useStrings = defineStrings({
  en: {
    title: 'This workspace',
    workspaceName: 'Workspace name',
    organizationName: 'Organization name',
    yours: 'Your workspaces',
    about: 'Each has its own agent, members, conversations and files.',
    add: { workspace: 'New workspace', organization: 'New organization' },
    leaveName: (name: string) => `Leave ${name}?`,
    aboutLeaving: 'Your keys, runs and share links there stop at once. To return, you need a new invitation.',
  },
  zh: {
    title: '当前工作区',
    workspaceName: '工作区名称',
    organizationName: '组织名称',
    yours: '你的工作区',
    about: '每个工作区都有自己的智能体、成员、对话和文件。',
    add: { workspace: '新建工作区', organization: '新建组织' },
    leaveName: (name: string) => `退出${name}？`,
    aboutLeaving: '你在其中的密钥、运行和分享链接会立即失效。重新加入需要新的邀请。',
  },
});

export default function Workspaces(): ReactNode {
  const t = useStrings();
  const me = useMe();
  const admin = useIsAdmin();
  const rulesOrganization = useIsOrganizationAdmin();
  function addButton(kind: 'workspace' | 'organization'): ReactNode {
    const create = kind === 'workspace' ? client.workspaces.create : client.workspaces.createOrganization;
    const dialog = (close: () => void): ReactNode => (
      <Prompt
        title={t.add[kind]}
        label={t.name}
        action={t.create}
        onSubmit={create}
        refresh={['account.me']}
        onClose={close}
      />
    );
    return <DialogButton key={kind} icon={Plus} label={t.add[kind]} dialog={dialog} />;
  }
  return (
    <>
      <Section title={t.title}>
        <NameForm
          label={t.workspaceName}
          name={me.workspace.name}
          disabled={!admin}
          rename={client.workspaces.rename}
        />
        <NameForm
          label={t.organizationName}
          name={me.workspace.organizationName}
          disabled={!rulesOrganization}
          rename={client.workspaces.renameOrganization}
        />
      </Section>
      <Section
        title={t.yours}
        description={t.about}
        actions={[me.operator && addButton('organization'), rulesOrganization && addButton('workspace')]}
      >
        <List>
          {me.workspaces.map((workspace) => (
            <WorkspaceRow key={workspace.id} workspace={workspace} />
          ))}
        </List>
      </Section>
      {admin && <WorkspaceData />}
    </>
  );
}

function WorkspaceRow({ workspace }: { workspace: Workspace }): ReactNode {
  const t = useStrings();
  const { roles } = useTeamStrings();
  const me = useMe();
  const current = workspace.id === me.workspace.id;
  return (
    <ListRow title={workspace.name} detail={`${workspace.organizationName} · ${roles[workspace.role]}`}>
      {current && <Badge tone="accent">{t.current}</Badge>}
      {current ? (
        <ConfirmButton
          size="sm"
          title={t.leaveName(workspace.name)}
          description={t.aboutLeaving}
          action={t.leave}
          onConfirm={() => client.members.remove(me.member.id).then(() => enterWorkspace(null))}
        />
      ) : (
        <Button size="sm" onClick={() => enterWorkspace(workspace.id)}>
          {t.open}
        </Button>
      )}
    </ListRow>
  );
}
