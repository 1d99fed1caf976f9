import { useState, type ReactNode } from 'react';
import type { PolicyRule } from '../../client/index.ts';
import { wordsOf } from '../app/lines.ts';
import { useCommonStrings } from '../app/strings.ts';
import { Checkbox, Field, FormDialog, Input, Segments, type ReadField } from '../ui/index.ts';
import { ActionSelect } from './action.tsx';
import { useStrings } from './strings.ts';

export type RuleList = 'commands' | 'tools';

interface RuleDialogProps {
  list?: RuleList;
  rule?: PolicyRule;
  onSave: (list: RuleList, rule: PolicyRule) => Promise<unknown>;
  onClose: () => void;
}

export function RuleDialog({ list: given = 'commands', rule, onSave, onClose }: RuleDialogProps): ReactNode {
  const t = useStrings();
  const common = useCommonStrings();
  const [list, setList] = useState(given);
  const [action, setAction] = useState(rule?.action ?? 'confirm');

  function save(text: ReadField): Promise<unknown> {
    const approvers = wordsOf(text('approvers'));
    const approvals = Number(text('approvals'));
    return onSave(list, {
      match: text('match'),
      action,
      reason: text('reason').trim() || undefined,
      approvers: approvers.length > 0 ? approvers : undefined,
      approvals: approvals > 1 ? approvals : undefined,
      barRequester: text('barRequester') ? true : undefined,
      expiresAfter: text('expiresAfter').trim() || undefined,
    });
  }

  return (
    <FormDialog title={t.rule} action={common.save} onSubmit={save} onClose={onClose}>
      <Segments label={t.kind} options={t.kinds} value={list} onChange={setList} />
      <Field label={t.match} hint={t.matchHints[list]}>
        <Input
          name="match"
          required
          autoComplete="off"
          autoCapitalize="off"
          spellCheck={false}
          className="font-mono"
          defaultValue={rule?.match}
        />
      </Field>
      <Field label={t.action}>
        <ActionSelect value={action} onChange={setAction} />
      </Field>
      <Field label={t.reason} hint={t.reasonHint}>
        <Input name="reason" maxLength={500} autoComplete="off" defaultValue={rule?.reason} />
      </Field>
      {action === 'confirm' && (
        <>
          <Field label={t.approvers} hint={t.approversHint}>
            <Input
              name="approvers"
              autoComplete="off"
              autoCapitalize="off"
              defaultValue={rule?.approvers?.join(', ')}
            />
          </Field>
          <div className="grid grid-cols-2 gap-4">
            <Field label={t.approvals}>
              <Input name="approvals" type="number" min={1} max={5} required defaultValue={rule?.approvals ?? 1} />
            </Field>
            <Field label={t.expiresAfter} hint={t.expiresHint}>
              <Input name="expiresAfter" autoComplete="off" autoCapitalize="off" defaultValue={rule?.expiresAfter} />
            </Field>
          </div>
          <Checkbox name="barRequester" label={t.barRequester} defaultChecked={rule?.barRequester} />
        </>
      )}
    </FormDialog>
  );
}
