import { clsx } from 'clsx';
import { LoaderCircle, type LucideIcon } from 'lucide-react';
import { Tooltip } from 'radix-ui';
import type { ComponentProps, ReactNode } from 'react';

const VARIANTS = {
  primary: 'bg-accent text-on-accent hover:bg-accent/90',
  secondary: 'border border-edge bg-raised text-ink hover:bg-sunken',
  ghost: 'text-soft hover:bg-hover hover:text-ink aria-pressed:bg-hover aria-pressed:text-ink',
  danger: 'bg-danger text-canvas hover:bg-danger/90',
};
const BASE =
  'inline-flex shrink-0 items-center justify-center gap-1.5 font-medium whitespace-nowrap transition-colors ' +
  'disabled:pointer-events-none disabled:opacity-45';

export interface Look {
  variant?: keyof typeof VARIANTS;
  size?: 'sm' | 'md';
}

/** For a link that should look like a button. */
export function buttonClass({ variant = 'secondary', size = 'md' }: Look = {}): string {
  return clsx(BASE, VARIANTS[variant], size === 'sm' ? 'h-7 rounded-md px-2.5 text-xs' : 'h-9 rounded-lg px-3.5');
}

export type ButtonProps = ComponentProps<'button'> & Look & { icon?: LucideIcon; busy?: boolean };

export function Button({ variant, size, icon: Icon, busy, className, children, ...rest }: ButtonProps): ReactNode {
  const iconClass = clsx(size === 'sm' && 'size-3.5', busy && 'animate-spin');
  return (
    <button
      type="button"
      {...rest}
      disabled={busy || rest.disabled}
      className={clsx(buttonClass({ variant, size }), className)}
    >
      {busy ? <LoaderCircle className={iconClass} /> : Icon && <Icon className={iconClass} />}
      {children}
    </button>
  );
}

type IconButtonProps = Omit<ComponentProps<'button'>, 'children'> & Look & { icon: LucideIcon; label: string };

export function IconButton(props: IconButtonProps): ReactNode {
  const { icon: Icon, label, variant = 'ghost', size, className, ...rest } = props;
  const shape = size === 'sm' ? 'size-7 rounded-md' : 'size-8 rounded-lg';
  return (
    <Tooltip.Root>
      {/* Focus that a dialog hands over would open the tip, which would then swallow the first Escape. */}
      <Tooltip.Trigger asChild onFocus={(event) => event.preventDefault()}>
        <button type="button" aria-label={label} {...rest} className={clsx(BASE, VARIANTS[variant], shape, className)}>
          <Icon className={clsx(size === 'sm' && 'size-3.5')} />
        </button>
      </Tooltip.Trigger>
      <Tooltip.Portal>
        <Tooltip.Content sideOffset={6} className="z-50 rounded-md bg-ink px-2 py-1 text-xs text-canvas">
          {label}
        </Tooltip.Content>
      </Tooltip.Portal>
    </Tooltip.Root>
  );
}
