import { useState, type ReactNode } from 'react';
import type { Policy, PolicyRule } from '../../client/index.ts';
import { wordsOf } from '../app/lines.ts';
import type { Send } from '../app/save.ts';
import { Checkbox, EditDialog, Field, Input, LITERAL, Segments, Select, type ReadField } from '../ui/index.ts';
import { useStrings } from './strings.ts';

export type RuleList = 'commands' | 'tools';

export function without(policy: Policy, unwanted?: PolicyRule): Policy {
  const rest = (list: RuleList): PolicyRule[] => policy[list].filter((rule) => rule !== unwanted);
  return { ...policy, commands: rest('commands'), tools: rest('tools') };
}

interface RuleDialogProps {
  /** As it was when the dialog was opened. */
  policy: Policy;
  list?: RuleList;
  rule?: PolicyRule;
  send: Send<Policy>;
  onClose: () => void;
}

export function RuleDialog({ policy, list: given = 'commands', rule, send, onClose }: RuleDialogProps): ReactNode {
  const t = useStrings();
  const [list, setList] = useState(given);
  const [action, setAction] = useState(rule?.action ?? 'confirm');

  function read(text: ReadField): Policy {
    const approvers = wordsOf(text('approvers'));
    const approvals = Number(text('approvals'));
    const edited = {
      match: text('match'),
      action,
      reason: text('reason').trim() || undefined,
      approvers: approvers.length > 0 ? approvers : undefined,
      approvals: approvals > 1 ? approvals : undefined,
      barRequester: text('barRequester') ? true : undefined,
      expiresAfter: text('expiresAfter').trim() || undefined,
    };
    const rest = without(policy, rule);
    return { ...rest, [list]: [...rest[list], edited] };
  }

  return (
    <EditDialog title={t.rule} saved={policy} read={read} send={send} onClose={onClose}>
      <Segments label={t.kind} options={t.kinds} value={list} onChange={setList} />
      <Field label={t.match} hint={t.matchHints[list]}>
        <Input name="match" required {...LITERAL} className="font-mono" defaultValue={rule?.match} />
      </Field>
      <Field label={t.action}>
        <Select options={t.actions} value={action} onChoose={setAction} />
      </Field>
      <Field label={t.reason} hint={t.reasonHint}>
        <Input name="reason" maxLength={500} autoComplete="off" defaultValue={rule?.reason} />
      </Field>
      {action === 'confirm' && (
        <>
          <Field label={t.approvers} hint={t.approversHint}>
            <Input name="approvers" {...LITERAL} defaultValue={rule?.approvers?.join(', ')} />
          </Field>
          <div className="grid grid-cols-2 gap-4">
            <Field label={t.approvals}>
              <Input name="approvals" type="number" min={1} max={5} required defaultValue={rule?.approvals ?? 1} />
            </Field>
            <Field label={t.expiresAfter} hint={t.expiresHint}>
              <Input name="expiresAfter" {...LITERAL} defaultValue={rule?.expiresAfter} />
            </Field>
          </div>
          <Checkbox name="barRequester" label={t.barRequester} defaultChecked={rule?.barRequester} />
        </>
      )}
    </EditDialog>
  );
}
