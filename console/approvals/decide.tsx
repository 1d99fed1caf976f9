import { Check } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Approval, ApproveInput, PerdureError } from '../../client/index.ts';
import { parseExact, stringifyExact } from '../../contracts/exact-json.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { refresh } from '../app/queries.ts';
import type { Send } from '../app/save.ts';
import {
  Button,
  EditDialog,
  Field,
  FormDialog,
  LITERAL,
  SteadyFieldset,
  Textarea,
  type ReadField,
} from '../ui/index.ts';
import { commandOf } from './card.tsx';
import { useStrings } from './strings.ts';

export function Decide({ approval }: { approval: Approval }): ReactNode {
  const { id, subject, revision } = approval;
  const t = useStrings();
  const [dialog, setDialog] = useState<'reject' | 'edit'>();
  // Also after a refusal, which mostly means that someone else was first.
  const refreshed = (answer: Promise<unknown>): Promise<unknown> => answer.finally(() => refresh('approvals'));
  const approve = (request: ApproveInput): Promise<unknown> =>
    refreshed(client.approvals.approve(id, { ...request, revision }));
  const reject = (reason?: string): Promise<unknown> => refreshed(client.approvals.reject(id, { reason }));
  const answer = useAction((send: () => Promise<unknown>) => send());
  const isLimit = subject.kind === 'limit';
  const wording = {
    call: { once: t.approve, lasting: t.forRun, hint: t.forRunHint, rejecting: t.rejectTitle },
    network: { once: t.forCall, lasting: t.forSandbox, hint: t.forSandboxHint, rejecting: t.rejectHostTitle },
  }[subject.kind === 'network' ? 'network' : 'call'];

  return (
    <>
      <SteadyFieldset key={revision} disabled={answer.isPending} className="flex flex-wrap gap-2 max-sm:*:flex-1">
        <Button variant="primary" icon={Check} onClick={() => answer.mutate(() => approve({}))}>
          {isLimit ? t.goOn : wording.once}
        </Button>
        <Button onClick={() => (isLimit ? answer.mutate(() => reject()) : setDialog('reject'))}>
          {isLimit ? t.stop : t.reject}
        </Button>
        {!isLimit && (
          <Button
            variant="ghost"
            title={wording.hint}
            onClick={() => answer.mutate(() => approve({ reach: 'lasting' }))}
          >
            {wording.lasting}
          </Button>
        )}
        {subject.kind === 'call' && (
          <Button variant="ghost" onClick={() => setDialog('edit')}>
            {t.edit}
          </Button>
        )}
      </SteadyFieldset>
      {dialog === 'reject' && (
        <FormDialog
          title={wording.rejecting}
          action={t.reject}
          onClose={() => setDialog(undefined)}
          onSubmit={(text) => reject(text('reason') || undefined)}
        >
          <Field label={t.rejectReason}>
            <Textarea name="reason" rows={3} maxLength={2000} />
          </Field>
        </FormDialog>
      )}
      {dialog === 'edit' && <EditCall approval={approval} onClose={() => setDialog(undefined)} />}
    </>
  );
}

/** A command is edited by itself, and any other call as JSON. */
function editableIn({ subject, revision }: Approval): { revision: number; command?: string; arguments: string } {
  const command = commandOf(subject);
  const given = subject.kind === 'call' ? subject.arguments : {};
  return { revision, command, arguments: stringifyExact(command === undefined ? given : { ...given, command: '' }, 2) };
}

function EditCall({ approval, onClose }: { approval: Approval; onClose: () => void }): ReactNode {
  const t = useStrings();
  const [opened] = useState(editableIn(approval));
  const field = opened.command === undefined ? 'arguments' : 'command';
  const send: Send<typeof opened> = async ({ revision, command, arguments: json }) => {
    const edited = { ...parse(json, t.notJson), ...(command !== undefined && { command }) };
    await client.approvals.approve(approval.id, { revision, arguments: edited }).catch(async (error: PerdureError) => {
      const now = await client.approvals.get(approval.id);
      if (now.canDecide && now.revision !== revision) error.current = editableIn(now);
      throw error;
    });
  };
  return (
    <EditDialog
      wide
      title={t.editTitle}
      description={t.editHint}
      action={t.approve}
      saved={opened}
      read={(text: ReadField) => ({ ...opened, [field]: text('edited') })}
      send={send}
      refresh="approvals"
      onClose={onClose}
    >
      <Field label={t[field]}>
        <Textarea
          name="edited"
          rows={8}
          required
          className="font-mono text-xs/5"
          defaultValue={opened[field]}
          {...LITERAL}
        />
      </Field>
    </EditDialog>
  );
}

function parse(text: string, problem: string): Record<string, unknown> {
  try {
    return parseExact(text) as Record<string, unknown>;
  } catch {
    throw new Error(problem);
  }
}
