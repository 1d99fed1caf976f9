import { BookOpen } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import { Disclosure } from '../ui/index.ts';
import { citedIn } from './cited.ts';
import { WebLinks } from './links.tsx';
import { useStrings } from './strings.ts';

export function Sources({ text }: { text: string }): ReactNode {
  const t = useStrings();
  const links = useMemo(() => citedIn(text), [text]);
  if (links.length === 0) return null;
  return (
    <Disclosure icon={BookOpen} summary={t.sources(links.length)}>
      <div className="rounded-xl border bg-sunken">
        <WebLinks links={links} />
      </div>
    </Disclosure>
  );
}
