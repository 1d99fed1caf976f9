import { clsx } from 'clsx';
import { Trash2, X } from 'lucide-react';
import { Dialog as RadixDialog } from 'radix-ui';
import { useState, type ReactNode } from 'react';
import { useAction } from '../app/action.ts';
import { refresh, type Stale } from '../app/queries.ts';
import { useCommonStrings } from '../app/strings.ts';
import { Button, IconButton, type ButtonProps, type Look } from './button.tsx';
import { Field, Form, Input, type ReadField } from './field.tsx';
import { Notice } from './notice.tsx';

export interface DialogProps {
  title: string;
  description?: ReactNode;
  wide?: boolean;
  onClose: () => void;
  children?: ReactNode;
}

/** Open for as long as it is rendered, so its state starts afresh each time. */
export function Dialog({ title, description, wide, onClose, children }: DialogProps): ReactNode {
  const common = useCommonStrings();
  const [opener] = useState(document.activeElement);
  return (
    <RadixDialog.Root open onOpenChange={onClose}>
      <RadixDialog.Portal>
        <RadixDialog.Overlay className="fixed inset-0 z-40 grid grid-cols-1 items-start justify-items-center overflow-y-auto bg-veil p-3 pt-[10dvh]">
          <RadixDialog.Content
            {...(!description && { 'aria-describedby': undefined })}
            onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
            className={clsx(
              'relative grid w-full animate-appear grid-cols-1 gap-4 rounded-2xl border bg-canvas p-5 shadow-float outline-none sm:p-6',
              wide ? 'max-w-2xl' : 'max-w-md',
            )}
          >
            <div className="grid grid-cols-1 gap-1.5 wrap-break-word">
              <RadixDialog.Title className="pe-8 font-serif text-xl font-semibold">{title}</RadixDialog.Title>
              {description && <RadixDialog.Description className="text-soft">{description}</RadixDialog.Description>}
            </div>
            {children}
            <IconButton icon={X} label={common.close} onClick={onClose} className="absolute end-4 top-4" />
          </RadixDialog.Content>
        </RadixDialog.Overlay>
      </RadixDialog.Portal>
    </RadixDialog.Root>
  );
}

type OpenerProps = Omit<ButtonProps, 'onClick' | 'children'> & { label: ReactNode };

/** A button that keeps whether its dialog is open. */
export function DialogButton(props: OpenerProps & { dialog: (close: () => void) => ReactNode }): ReactNode {
  const { label, dialog, ...button } = props;
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button {...button} onClick={() => setOpen(true)}>
        {label}
      </Button>
      {open && dialog(() => setOpen(false))}
    </>
  );
}

/** Cancel, followed by the buttons given. */
export function DialogActions({ children }: { children: ReactNode }): ReactNode {
  const common = useCommonStrings();
  return (
    <div className="mt-1 flex flex-wrap justify-end gap-2">
      <RadixDialog.Close asChild>
        <Button variant="ghost">{common.cancel}</Button>
      </RadixDialog.Close>
      {children}
    </div>
  );
}

interface FormDialogProps extends DialogProps {
  /** The button's text: a verb, not "OK". */
  action?: string;
  danger?: boolean;
  disabled?: boolean;
  refresh?: Stale[];
  done?: string;
  onSubmit: (text: ReadField) => Promise<unknown>;
}

/** It closes when its work is done, and shows the error if that fails. */
export function FormDialog(props: FormDialogProps): ReactNode {
  const common = useCommonStrings();
  const { action = common.save, danger, disabled, refresh: stale = [], done, onSubmit, children, ...dialog } = props;
  // It closes last, so that the page behind it is never seen as it was.
  const submit = useAction(onSubmit, { quiet: true, done, onSuccess: () => refresh(...stale).then(dialog.onClose) });
  return (
    <Dialog {...dialog}>
      <Form onSubmit={submit.mutate} className="grid grid-cols-1 gap-4">
        {children}
        {submit.error && <Notice tone="danger">{submit.error.message}</Notice>}
        <DialogActions>
          <Button type="submit" variant={danger ? 'danger' : 'primary'} busy={submit.isPending} disabled={disabled}>
            {action}
          </Button>
        </DialogActions>
      </Form>
    </Dialog>
  );
}

type ConfirmProps = Omit<FormDialogProps, 'onSubmit'> & { onConfirm: () => Promise<unknown> };

/** By default it asks whether to delete. */
export function Confirm({ action, danger = true, onConfirm, ...dialog }: ConfirmProps): ReactNode {
  const common = useCommonStrings();
  return <FormDialog {...dialog} action={action ?? common.delete} danger={danger} onSubmit={() => onConfirm()} />;
}

/** A button that asks first. Its text is the `action`, unless it has a `label`. */
export function ConfirmButton(props: Omit<ConfirmProps, 'onClose'> & Look & { label?: string }): ReactNode {
  const { label = props.action, variant, size, ...question } = props;
  const dialog = (close: () => void): ReactNode => <Confirm {...question} onClose={close} />;
  return <DialogButton label={label} variant={variant} size={size} dialog={dialog} />;
}

/** A row's bin, named by the question that it asks. */
export function DeleteButton(question: Omit<ConfirmProps, 'onClose'>): ReactNode {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <IconButton icon={Trash2} size="sm" label={question.title} onClick={() => setAsking(true)} />
      {asking && <Confirm {...question} onClose={() => setAsking(false)} />}
    </>
  );
}

interface PromptProps extends Omit<FormDialogProps, 'onSubmit'> {
  label: string;
  initial?: string;
  onSubmit: (text: string) => Promise<unknown>;
}

/** Asks for one line of text. */
export function Prompt({ label, initial, onSubmit, ...dialog }: PromptProps): ReactNode {
  return (
    <FormDialog {...dialog} onSubmit={(text) => onSubmit(text('answer'))}>
      <Field label={label}>
        <Input name="answer" required autoComplete="off" defaultValue={initial} />
      </Field>
    </FormDialog>
  );
}
