import { clsx } from 'clsx';
import { ChevronDown } from 'lucide-react';
import { Switch as RadixSwitch } from 'radix-ui';
import { createContext, use, useId, type ComponentProps, type ReactNode } from 'react';

const CONTROL =
  'w-full min-w-0 rounded-lg border border-edge bg-raised px-3 text-ink -outline-offset-1 disabled:opacity-60 ' +
  'aria-invalid:border-danger pointer-coarse:text-[1rem]';

/** For a field whose text a browser must not correct, capitalize or complete. */
export const LITERAL = { spellCheck: false, autoCapitalize: 'none', autoComplete: 'off' };

const FieldContext = createContext<{ id?: string; 'aria-describedby'?: string; 'aria-invalid'?: boolean }>({});

interface FieldProps {
  label: string;
  hint?: ReactNode;
  error?: string;
  className?: string;
  children: ReactNode;
}

/** Labels the Input, Textarea or Select inside it. */
export function Field({ label, hint, error, className, children }: FieldProps): ReactNode {
  const id = useId();
  const note = error ?? hint;
  const wiring = { id, 'aria-describedby': note ? `${id}-note` : undefined, 'aria-invalid': Boolean(error) };
  return (
    <div className={clsx('grid content-start gap-1.5', className)}>
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      <FieldContext value={wiring}>{children}</FieldContext>
      {note && (
        <p id={`${id}-note`} className={clsx('text-xs', error ? 'text-danger' : 'text-faint')}>
          {note}
        </p>
      )}
    </div>
  );
}

export function Input({ className, ...rest }: ComponentProps<'input'>): ReactNode {
  return <input {...use(FieldContext)} {...rest} className={clsx(CONTROL, 'h-9', className)} />;
}

export function Textarea({ className, ...rest }: ComponentProps<'textarea'>): ReactNode {
  return <textarea rows={4} {...use(FieldContext)} {...rest} className={clsx(CONTROL, 'py-2', className)} />;
}

interface SelectProps<Value extends string> extends ComponentProps<'select'> {
  /** The text of each value. One that has none is shown as it is. */
  options?: Record<Value, string>;
  /** What is offered, after any `<option>`s among the children. By default, all that have a text. */
  values?: readonly Value[];
  onChoose?: (value: NoInfer<Value>) => void;
}

/** The browser's own, which suits phones and screen readers best. */
export function Select<Value extends string>(props: SelectProps<Value>): ReactNode {
  const { options, values = Object.keys(options ?? {}) as Value[], onChoose, className, children, ...rest } = props;
  return (
    <span className={clsx('relative block', className)}>
      <select
        {...use(FieldContext)}
        onChange={({ target }) => onChoose?.(target.value as Value)}
        {...rest}
        className={clsx(CONTROL, 'h-9 appearance-none truncate pe-8')}
      >
        {children}
        {values.map((value) => (
          <option key={value} value={value}>
            {options?.[value] ?? value}
          </option>
        ))}
      </select>
      <ChevronDown className="pointer-events-none absolute end-2.5 top-2.5 text-faint" />
    </span>
  );
}

/** Unseen: a button opens it through `ref`. */
export function FilePicker({
  onChoose,
  ...rest
}: ComponentProps<'input'> & { onChoose: (files: File[]) => void }): ReactNode {
  return (
    <input
      {...rest}
      type="file"
      hidden
      onChange={({ target }) => {
        onChoose([...(target.files ?? [])]);
        // So that the same file can be chosen again once it is mended.
        target.value = '';
      }}
    />
  );
}

type CheckboxProps = ComponentProps<'input'> & { label: ReactNode; hint?: ReactNode };

/** With `type="radio"`, one of a choice. */
export function Checkbox({ label, hint, className, ...rest }: CheckboxProps): ReactNode {
  return (
    <label className={clsx('flex cursor-pointer items-start gap-2.5', className)}>
      <input type="checkbox" {...rest} className="mt-0.5 size-4 shrink-0 accent-accent" />
      <span className="min-w-0">
        {label}
        {hint && <span className="block text-xs text-faint">{hint}</span>}
      </span>
    </label>
  );
}

type SwitchProps = ComponentProps<typeof RadixSwitch.Root> & { label?: string };

/** Without a `label`, give it an `aria-label`. */
export function Switch({ label, ...rest }: SwitchProps): ReactNode {
  return (
    <label className="inline-flex items-center gap-2.5">
      <RadixSwitch.Root
        {...rest}
        className="h-5 w-8.5 shrink-0 rounded-full bg-edge p-0.5 transition-colors disabled:opacity-45 aria-checked:bg-accent"
      >
        <RadixSwitch.Thumb className="block size-4 rounded-full bg-raised transition-transform data-[state=checked]:translate-x-3.5" />
      </RadixSwitch.Root>
      {label}
    </label>
  );
}

/** Gives the text of the field with that `name`. */
export type ReadField = (name: string) => string;

type FormProps = Omit<ComponentProps<'form'>, 'onSubmit'> & { onSubmit: (text: ReadField) => void };

export function Form({ onSubmit, className = 'grid gap-4', ...rest }: FormProps): ReactNode {
  return (
    <form
      {...rest}
      className={className}
      onSubmit={(event) => {
        event.preventDefault();
        // React would pass it on from a dialog to a form around the dialog's opener.
        event.stopPropagation();
        const data = new FormData(event.currentTarget);
        onSubmit((name) => {
          const value = data.get(name);
          return typeof value === 'string' ? value : '';
        });
      }}
    />
  );
}
