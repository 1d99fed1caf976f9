import { clsx } from 'clsx';
import { ChevronRight, type LucideIcon } from 'lucide-react';
import { useState, type ReactNode } from 'react';

interface DisclosureProps {
  icon?: LucideIcon;
  summary: ReactNode;
  /** Whether it is open until someone opens or closes it. */
  open?: boolean;
  className?: string;
  children: ReactNode;
}

/** One compact row that opens. What it hides is not rendered. */
export function Disclosure(props: DisclosureProps): ReactNode {
  const { icon: Icon, summary, open: suggested = false, className, children } = props;
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? suggested;
  return (
    <div className={className}>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setChosen(!open)}
        className="-mx-2 flex h-8 max-w-[calc(100%+1rem)] items-center gap-2 rounded-lg px-2 text-start text-faint hover:bg-hover/60 hover:text-ink"
      >
        {Icon && <Icon />}
        {summary}
        <ChevronRight className={clsx('size-3.5 transition-transform', open && 'rotate-90')} />
      </button>
      {open && <div className="mt-1 mb-2">{children}</div>}
    </div>
  );
}
