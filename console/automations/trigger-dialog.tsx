import type { ReactNode } from 'react';
import type {
  Conditions,
  CreatedTrigger,
  Signature,
  Trigger,
  TriggerDefinition,
  TriggerInput,
} from '../../client/index.ts';
import { client } from '../app/client.ts';
import { linesOf } from '../app/lines.ts';
import { EditDialog, Field, Input, LITERAL, Textarea, type ReadField } from '../ui/index.ts';
import { useStrings } from './strings.ts';
import { Choice, readTask, TaskOptions } from './task-fields.tsx';

interface TriggerDialogProps {
  /** Without one, it adds. */
  trigger?: Trigger;
  onCreated?: (trigger: CreatedTrigger) => void;
  onClose: () => void;
}

export function spellConditions(conditions: Conditions = {}): string[] {
  return Object.entries(conditions).flatMap(([path, patterns]) => [patterns].flat().map((one) => `${path} = ${one}`));
}

function readConditions(text: string, complaint: (line: string) => string): Conditions {
  const conditions = new Map<string, string[]>();
  for (const line of linesOf(text)) {
    const [, path, pattern = ''] = /^\s*([^=\s]+)\s*=(.*)$/.exec(line) ?? [];
    if (!path) throw new Error(complaint(line));
    conditions.set(path, [...(conditions.get(path) ?? []), pattern.trim()]);
  }
  return Object.fromEntries(conditions);
}

export function TriggerDialog({ trigger, onCreated, onClose }: TriggerDialogProps): ReactNode {
  const t = useStrings();
  const old = trigger?.definition;
  const read = (text: ReadField): TriggerInput => ({
    ...readTask(text),
    signature: text('signature') as Signature,
    overlap: text('overlap') as TriggerDefinition['overlap'],
    when: readConditions(text('when'), t.triggers.badCondition),
    unless: readConditions(text('unless'), t.triggers.badCondition),
    secret: text('secret') || undefined,
  });
  async function create(body: TriggerInput): Promise<void> {
    const created = await client.triggers.create(body);
    if (!body.secret) onCreated?.(created);
  }
  const { allow, queue } = t.overlaps;
  return (
    <EditDialog
      wide
      title={trigger?.name ?? t.triggers.add}
      saved={old}
      read={read}
      send={({ seen, ...body }) => (trigger ? client.triggers.change(trigger.id, { ...body, seen }) : create(body))}
      onClose={onClose}
    >
      <div className="grid grid-cols-1 gap-4 sm:grid-cols-2">
        <Field label={t.name}>
          <Input name="name" required autoComplete="off" defaultValue={old?.name} />
        </Field>
        <Choice label={t.triggers.signature} name="signature" value={old?.signature} options={t.triggers.signatures} />
      </div>
      <Field label={t.prompt} hint={t.triggers.promptHint}>
        <Textarea name="prompt" required defaultValue={old?.prompt} />
      </Field>
      <div className="grid grid-cols-1 gap-4 sm:grid-cols-2">
        {(['when', 'unless'] as const).map((name) => (
          <Field key={name} label={t.triggers[name]} hint={t.triggers.conditionHints[name]}>
            <Textarea
              name={name}
              rows={2}
              className="font-mono text-xs"
              defaultValue={spellConditions(old?.[name]).join('\n')}
              {...LITERAL}
            />
          </Field>
        ))}
      </div>
      <TaskOptions task={old}>
        <Choice label={t.overlap} name="overlap" value={old?.overlap} options={{ allow, queue }} />
        <Field label={t.secret} hint={t.triggers.secretHint}>
          <Input name="secret" type="password" autoComplete="new-password" />
        </Field>
      </TaskOptions>
    </EditDialog>
  );
}
