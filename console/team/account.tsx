import { useState, type ReactNode } from 'react';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useRead } from '../app/queries.ts';
import { useMe } from '../app/session.tsx';
import { defineStrings } from '../app/strings.ts';
import {
  Badge,
  Button,
  DialogButton,
  Field,
  FormDialog,
  Input,
  List,
  ListRow,
  Notice,
  Section,
  type ReadField,
} from '../ui/index.ts';
import { EmailSection } from './email.tsx';
import { NameForm } from './name-form.tsx';

const useStrings = defineStrings({
  en: {
    title: 'Account',
    about: (email: string) => `You are signed in as ${email}. Your account is the same in all your workspaces.`,
    name: 'Your name',
    signingIn: 'Signing in',
    noPassword: 'You have none. An admin can give you a link that sets one.',
    change: 'Change password',
    aboutChange: 'Changing it signs you out everywhere else.',
    current: 'Current password',
    fresh: 'New password',
    hint: 'At least 10 characters.',
    changed: 'Your password has been changed',
    provider: 'Sign in through your identity provider.',
    connect: 'Connect',
    connected: 'Connected',
    taken: 'That identity is already connected to another account.',
    notConnected: 'The identity provider was not connected. Try again.',
  },
  zh: {
    title: '账号',
    about: (email: string) => `当前登录的是 ${email}。你在所有工作区中使用同一个账号。`,
    name: '你的名字',
    signingIn: '登录方式',
    noPassword: '尚未设置。管理员可以给你一个设置密码的链接。',
    change: '修改密码',
    aboutChange: '修改后，你在其他地方的登录都会退出。',
    current: '当前密码',
    fresh: '新密码',
    hint: '至少 10 个字符。',
    changed: '密码已修改',
    provider: '通过身份提供方登录。',
    connect: '关联',
    connected: '已关联',
    taken: '该身份已关联到另一个账号。',
    notConnected: '未能关联身份提供方，请重试。',
  },
});

export default function Account(): ReactNode {
  const t = useStrings();
  const { user, signIn } = useMe();
  const provider = useRead('account.signInOptions').data?.oidc;
  const [refusal] = useState(new URLSearchParams(location.search).get('error'));
  const connect = useAction(() => client.account.startOidc({ connect: true, next: '/settings/account' }), {
    onSuccess: ({ url }) => location.assign(url),
  });
  return (
    <>
      <Section title={t.title} description={t.about(user.email)}>
        <NameForm label={t.name} name={user.name} rename={(name) => client.account.rename(name)} />
      </Section>
      <EmailSection />
      <Section title={t.signingIn}>
        {refusal && <Notice tone="danger">{refusal.includes('already_linked') ? t.taken : t.notConnected}</Notice>}
        <List>
          <ListRow title={t.password} detail={signIn.password ? t.aboutChange : t.noPassword}>
            {signIn.password && (
              <DialogButton size="sm" label={t.change} dialog={(close) => <ChangePassword onClose={close} />} />
            )}
          </ListRow>
          {provider && (
            <ListRow title={provider} detail={t.provider}>
              {signIn.oidc ? (
                <Badge tone="success">{t.connected}</Badge>
              ) : (
                <Button size="sm" busy={connect.isPending} onClick={() => connect.mutate()}>
                  {t.connect}
                </Button>
              )}
            </ListRow>
          )}
        </List>
      </Section>
    </>
  );
}

function ChangePassword({ onClose }: { onClose: () => void }): ReactNode {
  const t = useStrings();
  const change = (text: ReadField): Promise<unknown> =>
    client.account.changePassword({ currentPassword: text('current'), newPassword: text('fresh') });
  return (
    <FormDialog title={t.change} action={t.change} onSubmit={change} done={t.changed} onClose={onClose}>
      <Field label={t.current}>
        <Input name="current" type="password" required autoComplete="current-password" />
      </Field>
      <Field label={t.fresh} hint={t.hint}>
        <Input name="fresh" type="password" required minLength={10} maxLength={128} autoComplete="new-password" />
      </Field>
    </FormDialog>
  );
}
