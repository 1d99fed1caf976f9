import { keepPreviousData } from '@tanstack/react-query';
import { Pencil, Plus, Trash2 } from 'lucide-react';
import { useDeferredValue, useState, type ReactNode } from 'react';
import type { Policy, PolicyAction, PolicyRule, PolicyScope } from '../../client/index.ts';
import { client } from '../app/client.ts';
import { useRead } from '../app/queries.ts';
import { useSave, type Send } from '../app/save.ts';
import { useIsAdmin, useIsOrganizationAdmin } from '../app/session.tsx';
import { Findings } from '../approvals/findings.tsx';
import {
  Badge,
  Button,
  Field,
  IconButton,
  Input,
  List,
  ListRow,
  Loaded,
  Notice,
  Section,
  Select,
} from '../ui/index.ts';
import { RuleDialog, without, type RuleList } from './rule-dialog.tsx';
import { useStrings } from './strings.ts';

const LISTS: RuleList[] = ['commands', 'tools'];
const TONES = { allow: 'success', confirm: 'warning', deny: 'danger' } as const;

export default function PolicySettings(): ReactNode {
  const isAdmin = useIsAdmin();
  const rulesOrganization = useIsOrganizationAdmin();
  const policies = useRead('policy.get');
  return (
    <Loaded query={policies}>
      {({ workspace, organization }) => (
        <>
          <Rules scope="workspace" policy={workspace} editable={isAdmin} />
          <Explain />
          <Rules scope="organization" policy={organization} editable={rulesOrganization} />
        </>
      )}
    </Loaded>
  );
}

function Rules({ scope, policy, editable }: { scope: PolicyScope; policy: Policy; editable: boolean }): ReactNode {
  const t = useStrings();
  const [editing, setEditing] = useState<{ policy: Policy; list?: RuleList; rule?: PolicyRule }>();
  const members = useRead('members.list').data;
  // An organization's rule may name someone of another workspace.
  const hasLeft = (name: string): boolean =>
    scope === 'workspace' &&
    name.includes('@') &&
    members?.some(({ email, canApprove }) => canApprove && email.toLowerCase() === name) === false;
  const send: Send<Policy> = (body) => client.policy.set(scope, body);
  const save = useSave(send);
  const change = (mine: Policy): void => save.mutate({ seen: policy, mine });

  const add = editable && (
    <Button icon={Plus} onClick={() => setEditing({ policy })}>
      {t.add}
    </Button>
  );
  return (
    <Section title={t.titles[scope]} description={t.about[scope]} actions={add}>
      <List>
        {LISTS.flatMap((list) =>
          policy[list].map((rule, index) => {
            const { match, action, reason, approvers, approvals = 1, barRequester, expiresAfter } = rule;
            const terms = [approvers?.join(', '), approvals > 1 && t.people(approvals), barRequester && t.barRequester];
            const detail = [t.kinds[list], reason, ...terms, expiresAfter && `${t.expiresAfter} ${expiresAfter}`];
            const gone = action === 'confirm' ? (approvers?.filter(hasLeft) ?? []) : [];
            return (
              <ListRow
                key={`${list}-${index}`}
                title={<code className="font-mono text-xs">{match}</code>}
                detail={
                  <>
                    {detail.filter(Boolean).join(' · ')}
                    {gone.length > 0 && <span className="block text-danger">{t.gone(gone.join(', '))}</span>}
                  </>
                }
              >
                <ActionBadge action={action} />
                {editable && (
                  <IconButton icon={Pencil} label={t.edit(match)} onClick={() => setEditing({ policy, list, rule })} />
                )}
                {editable && (
                  <IconButton icon={Trash2} label={t.remove(match)} onClick={() => change(without(policy, rule))} />
                )}
              </ListRow>
            );
          }),
        )}
        <ListRow title={t.byDefault}>
          {editable ? (
            <Select
              aria-label={`${t.titles[scope]}: ${t.byDefault}`}
              value={policy.default}
              options={t.actions}
              onChoose={(action) => change({ ...policy, default: action })}
            />
          ) : (
            <ActionBadge action={policy.default} />
          )}
        </ListRow>
      </List>
      {editing && <RuleDialog {...editing} send={send} onClose={() => setEditing(undefined)} />}
    </Section>
  );
}

function ActionBadge({ action }: { action: PolicyAction }): ReactNode {
  return <Badge tone={TONES[action]}>{useStrings().actions[action]}</Badge>;
}

function Explain(): ReactNode {
  const t = useStrings();
  const [typed, setTyped] = useState('');
  const command = useDeferredValue(typed.trim());
  const { data, error } = useRead('policy.explain', [{ command }], {
    enabled: command !== '',
    placeholderData: keepPreviousData,
  });
  return (
    <Section title={t.explain} description={t.explainAbout}>
      <Field label={t.command}>
        <Input
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
          autoComplete="off"
          autoCapitalize="off"
          spellCheck={false}
          className="font-mono"
        />
      </Field>
      {error && <Notice tone="danger">{error.message}</Notice>}
      {command && data && (
        <div role="status" className="grid justify-items-start gap-2 rounded-xl border bg-raised p-4 text-soft">
          <ActionBadge action={data.action} />
          <Findings findings={data.findings} />
          {data.commands.length > 1 && (
            <p className="text-xs wrap-anywhere text-faint">
              {t.found}: <span className="font-mono">{data.commands.join(' · ')}</span>
            </p>
          )}
        </div>
      )}
    </Section>
  );
}
