import { CircleAlert, LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCommonStrings } from '../app/strings.ts';
import { Button } from './button.tsx';
import { List } from './table.tsx';

export function Loading(): ReactNode {
  const common = useCommonStrings();
  // It fades in late, so that a quick answer shows no flash.
  return (
    <div
      role="status"
      aria-label={common.loading}
      className="grid flex-1 place-items-center py-12 transition-opacity delay-300 starting:opacity-0"
    >
      <LoaderCircle className="size-5 animate-spin text-faint" />
    </div>
  );
}

interface EmptyProps {
  icon?: LucideIcon;
  title: string;
  /** What would fill it, or how to. */
  children?: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon: Icon, title, children, action }: EmptyProps): ReactNode {
  return (
    <div className="m-auto flex max-w-sm flex-col items-center gap-1.5 px-4 py-12 text-center">
      {Icon && <Icon className="mb-1.5 size-6 stroke-[1.25] text-faint" />}
      <p className="font-medium">{title}</p>
      {children && <p className="text-pretty wrap-anywhere text-faint">{children}</p>}
      {action && <div className="mt-3">{action}</div>}
    </div>
  );
}

export function Failure({ error, onRetry }: { error: unknown; onRetry?: () => unknown }): ReactNode {
  const common = useCommonStrings();
  const action = onRetry && <Button onClick={() => void onRetry()}>{common.tryAgain}</Button>;
  return (
    <div role="alert" className="flex flex-1">
      <Empty icon={CircleAlert} title={common.failed} action={action}>
        {error instanceof Error ? error.message : String(error)}
      </Empty>
    </div>
  );
}

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: Error | null; refetch: () => unknown };
  /** Shown in place of an empty array, or when `isEmpty` says so. */
  empty?: ReactNode;
  /** The usual `empty`: an `Empty` with this title, icon and hint. */
  none?: string;
  icon?: LucideIcon;
  hint?: ReactNode;
  isEmpty?: (data: Data) => boolean;
  children: (data: Data) => ReactNode;
}

/** A query's loading, error and empty states. Data that was loaded stays when a later refresh fails. */
export function Loaded<Data>({ query, empty, none, icon, hint, isEmpty, children }: LoadedProps<Data>): ReactNode {
  const { data, error, refetch } = query;
  if (data === undefined) return error ? <Failure error={error} onRetry={refetch} /> : <Loading />;
  const nothing = isEmpty ? isEmpty(data) : Array.isArray(data) && data.length === 0;
  if (nothing && none) {
    return (
      <Empty icon={icon} title={none}>
        {hint}
      </Empty>
    );
  }
  return nothing && empty ? empty : children(data);
}

type LoadedListProps<Item> = Omit<LoadedProps<Item[]>, 'children'> & { children: (item: Item) => ReactNode };

export function LoadedList<Item>({ children, ...states }: LoadedListProps<Item>): ReactNode {
  return <Loaded {...states}>{(items) => <List>{items.map(children)}</List>}</Loaded>;
}

interface ShowMoreProps {
  query: { hasNextPage: boolean; isFetchingNextPage: boolean; fetchNextPage: () => unknown };
}

/** The button below an infinite query's items. */
export function ShowMore({ query }: ShowMoreProps): ReactNode {
  const common = useCommonStrings();
  if (!query.hasNextPage) return null;
  return (
    <div className="flex justify-center py-2">
      <Button variant="ghost" size="sm" busy={query.isFetchingNextPage} onClick={() => void query.fetchNextPage()}>
        {common.showMore}
      </Button>
    </div>
  );
}
