import { useState, type ReactNode } from 'react';
import type { NetworkAction, NetworkRules } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useRead } from '../app/queries.ts';
import { useCanWrite, useIsAdmin, useIsOrganizationAdmin } from '../app/session.tsx';
import {
  Button,
  Confirm,
  Field,
  Form,
  Input,
  List,
  ListRow,
  Loaded,
  Notice,
  Section,
  Time,
  type Tone,
} from '../ui/index.ts';
import { RulesForm } from './rules-form.tsx';
import { useStrings } from './strings.ts';

const TONES: Record<NetworkAction, Tone> = { allow: 'success', confirm: 'warning', deny: 'danger' };
const NO_RULES: NetworkRules = { default: 'allow', allow: [], confirm: [], deny: [] };

export default function Network(): ReactNode {
  const [t, isAdmin, canWrite] = [useStrings(), useIsAdmin(), useCanWrite()];
  const policy = useRead('network.get');
  return (
    <Loaded query={policy}>
      {({ workspace, organization }) => (
        <>
          <Section title={t.workspace} description={t.workspaceAbout}>
            <RulesForm level="workspace" rules={workspace} editable={isAdmin} />
          </Section>
          {canWrite && <Check />}
          {isAdmin && <Grants />}
          <OrganizationRules rules={organization} />
        </>
      )}
    </Loaded>
  );
}

function Check(): ReactNode {
  const t = useStrings();
  const check = useAction((destination: string) => client.network.explain(destination), { quiet: true });
  return (
    <Section title={t.check} description={t.checkAbout}>
      <Form className="flex items-end gap-2" onSubmit={(text) => check.mutate(text('destination'))}>
        <Field label={t.destination} className="min-w-0 flex-1">
          <Input name="destination" required placeholder="api.example.com" spellCheck={false} autoCapitalize="none" />
        </Field>
        <Button type="submit" busy={check.isPending}>
          {t.checkAction}
        </Button>
      </Form>
      {check.error && <Notice tone="danger">{check.error.message}</Notice>}
      {check.data && (
        <Notice tone={TONES[check.data.action]}>
          <strong className="block font-semibold">{t.verdicts[check.data.action]}</strong>
          {check.data.reason}
        </Notice>
      )}
    </Section>
  );
}

function Grants(): ReactNode {
  const t = useStrings();
  const { data = [] } = useRead('network.grants');
  const withdraw = useAction((id: string) => client.network.revokeGrant(id), { refresh: ['network.grants'] });
  if (data.length === 0) return null;
  return (
    <Section title={t.grants} description={t.grantsAbout}>
      <List>
        {data.map(({ id, destination, sandboxId, createdAt }) => (
          <ListRow key={id} title={destination} detail={sandboxId}>
            <Time at={createdAt} className="text-xs text-faint" />
            <Button size="sm" onClick={() => withdraw.mutate(id)}>
              {t.withdraw}
            </Button>
          </ListRow>
        ))}
      </List>
    </Section>
  );
}

function OrganizationRules({ rules }: { rules: NetworkRules | null }): ReactNode {
  const t = useStrings();
  const editable = useIsOrganizationAdmin();
  const [doing, setDoing] = useState<'adding' | 'removing'>();
  const shown = rules ?? (doing === 'adding' ? NO_RULES : null);
  const action = rules ? (
    <Button onClick={() => setDoing('removing')}>{t.removeOrganizationRules}</Button>
  ) : (
    !shown && <Button onClick={() => setDoing('adding')}>{t.addOrganizationRules}</Button>
  );
  return (
    <Section
      title={t.organization}
      description={shown ? t.organizationAbout : t.noOrganizationRules}
      actions={editable && action}
    >
      {shown && <RulesForm level="organization" rules={shown} editable={editable} />}
      {doing === 'removing' && (
        <Confirm
          title={t.removeOrganizationRules}
          description={t.removeWarning}
          action={t.removeOrganizationRules}
          onConfirm={() => client.network.removeOrganizationRules()}
          refresh={['network']}
          onClose={() => setDoing(undefined)}
        />
      )}
    </Section>
  );
}
