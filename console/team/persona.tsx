import type { ReactNode } from 'react';
import type { ChangePersona, Persona } from '../../client/index.ts';
import { client } from '../app/client.ts';
import { useRead } from '../app/queries.ts';
import { useSave } from '../app/save.ts';
import { useIsAdmin, useMemberNames } from '../app/session.tsx';
import { defineStrings } from '../app/strings.ts';
import {
  Badge,
  Button,
  Disclosure,
  Field,
  Input,
  Loaded,
  Section,
  SettingForm,
  Textarea,
  Time,
  type ReadField,
} from '../ui/index.ts';

const useStrings = defineStrings({
  en: {
    title: 'Persona',
    about: 'Who the agent is in this workspace. It applies to every conversation, from the next reply on.',
    name: 'Name',
    persona: 'Role and instructions',
    example: 'You are the release engineer of the payments team. Check the changelog before you answer.',
    onlyAdmins: 'Only admins can change this.',
    history: 'History',
    unchanged: 'It has not been changed yet.',
    version: (version: number) => `Version ${version}`,
    blank: 'No instructions',
    restore: 'Restore this version',
  },
  zh: {
    title: '人设',
    about: '智能体在此工作区中的身份。从下一条回复起，对所有对话生效。',
    name: '名字',
    persona: '角色与指令',
    example: '你是支付团队的发布工程师。回答之前先查看变更日志。',
    onlyAdmins: '只有管理员可以修改。',
    history: '历史版本',
    unchanged: '尚未修改过。',
    version: (version: number) => `版本 ${version}`,
    blank: '没有指令',
    restore: '恢复此版本',
  },
});

export default function PersonaPage(): ReactNode {
  const t = useStrings();
  const current = useRead('persona.get');
  const history = useRead('persona.history');
  const restore = useSave<ChangePersona>(client.persona.change, { done: t.saved });
  const onRestore = (mine: ChangePersona): void =>
    restore.mutate({ seen: { name: current.data?.name, persona: current.data?.persona }, mine });
  const admin = useIsAdmin();
  return (
    <>
      <Section title={t.title} description={t.about}>
        <Loaded query={current}>
          {({ name, persona }) => (
            <SettingForm
              label={t.title}
              saved={{ name, persona }}
              read={(text: ReadField) => ({ name: text('name'), persona: text('persona') })}
              send={client.persona.change}
              editable={admin}
            >
              {(shown) => (
                <>
                  <Field label={t.name} className="max-w-xs">
                    <Input name="name" required maxLength={100} readOnly={!admin} defaultValue={shown.name} />
                  </Field>
                  <Field label={t.persona} hint={!admin && t.onlyAdmins}>
                    <Textarea
                      name="persona"
                      rows={9}
                      readOnly={!admin}
                      placeholder={admin ? t.example : t.blank}
                      defaultValue={shown.persona}
                    />
                  </Field>
                </>
              )}
            </SettingForm>
          )}
        </Loaded>
      </Section>
      <Section title={t.history}>
        <Loaded query={history} empty={<p className="text-faint">{t.unchanged}</p>}>
          {(versions) => (
            <div>
              {versions.map((version, index) => (
                <Version key={version.version} version={version} current={index === 0} onRestore={onRestore} />
              ))}
            </div>
          )}
        </Loaded>
      </Section>
    </>
  );
}

interface VersionProps {
  version: Persona;
  current: boolean;
  onRestore: (changes: ChangePersona) => void;
}

function Version({
  version: { version, name, persona, memberId, createdAt },
  current,
  onRestore,
}: VersionProps): ReactNode {
  const t = useStrings();
  const nameOf = useMemberNames();
  const admin = useIsAdmin();
  const summary = (
    <>
      <span className="font-medium whitespace-nowrap text-ink">{t.version(version)}</span>
      <span className="truncate">{memberId && nameOf(memberId)}</span>
      {createdAt && <Time at={createdAt} />}
      {current && <Badge tone="accent">{t.current}</Badge>}
    </>
  );
  return (
    <Disclosure summary={summary}>
      <div className="grid grid-cols-1 justify-items-start gap-2 rounded-xl border bg-raised p-4">
        <p className="font-medium">{name}</p>
        <p className="wrap-anywhere whitespace-pre-wrap text-soft">{persona || t.blank}</p>
        {admin && !current && (
          <Button size="sm" onClick={() => onRestore({ name, persona })}>
            {t.restore}
          </Button>
        )}
      </div>
    </Disclosure>
  );
}
