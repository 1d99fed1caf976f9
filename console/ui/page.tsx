import { createContext, use, useEffect, type ReactNode } from 'react';
import { Logo } from './marks.tsx';

/** What the shell puts at the start of every top bar: the button that shows the sidebar. */
export const BarStartContext = createContext<ReactNode>(null);

export function useTitle(title: string | undefined): void {
  useEffect(() => {
    document.title = title ? `${title} · Perdure` : 'Perdure';
  }, [title]);
}

export function TopBar({ children }: { children?: ReactNode }): ReactNode {
  return (
    <div className="flex h-13 shrink-0 items-center gap-1.5 px-3">
      {use(BarStartContext)}
      {children}
    </div>
  );
}

interface HeadedProps {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

/** A page of its own inside the shell. A settings page is only a row of Sections. */
export function Page({ back, ...props }: HeadedProps & { back?: ReactNode }): ReactNode {
  useTitle(props.title);
  return (
    <>
      <TopBar>{back}</TopBar>
      <div className="relative flex-1 overflow-y-auto">
        <div className="mx-auto grid max-w-5xl grid-cols-1 gap-7 px-4 pb-16 md:px-10">
          <Heading {...props}>
            <h1 className="font-serif text-[1.75rem]/9 font-semibold tracking-tight">{props.title}</h1>
          </Heading>
          {props.children}
        </div>
      </div>
    </>
  );
}

export function Section(props: HeadedProps): ReactNode {
  return (
    <section className="grid grid-cols-1 gap-4">
      <Heading {...props}>
        <h2 className="text-base font-semibold">{props.title}</h2>
      </Heading>
      {props.children}
    </section>
  );
}

function Heading({ description, actions, children }: HeadedProps): ReactNode {
  return (
    <div className="flex flex-wrap items-end justify-between gap-x-6 gap-y-3">
      <div className="min-w-0 flex-1 basis-64 wrap-break-word">
        {children}
        {description && <div className="mt-0.5 max-w-prose text-pretty text-faint">{description}</div>}
      </div>
      {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
    </div>
  );
}

/** A page outside the shell, such as signing in. */
export function PublicPage({ title, description, children }: HeadedProps): ReactNode {
  useTitle(title);
  return (
    <main className="mx-auto grid max-w-sm grid-cols-1 gap-6 px-5 pt-[12dvh] pb-16">
      <Logo className="size-9" />
      <div>
        <h1 className="font-serif text-3xl font-semibold tracking-tight text-balance">{title}</h1>
        {description && <p className="mt-2 text-base text-pretty text-soft">{description}</p>}
      </div>
      {children}
    </main>
  );
}
