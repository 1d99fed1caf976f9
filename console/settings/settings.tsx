import { Link, Navigate, useParams } from '@tanstack/react-router';
import { Suspense, type ReactNode } from 'react';
import { usePreferences } from '../app/preferences.tsx';
import { useIsAdmin, useMe } from '../app/session.tsx';
import { defineStrings } from '../app/strings.ts';
import { Loading, Page } from '../ui/index.ts';
import { SETTINGS_GROUPS, type SettingsPage } from './pages.ts';

const useStrings = defineStrings({ en: { title: 'Settings' }, zh: { title: '设置' } });

export default function Settings(): ReactNode {
  const t = useStrings();
  const { language } = usePreferences();
  const { page } = useParams({ strict: false });
  const isAmong = { all: true, admins: useIsAdmin(), operators: useMe().operator };
  const isListed = ({ listedFor }: SettingsPage): boolean => isAmong[listedFor];
  const pages = SETTINGS_GROUPS.flatMap((group) => group.pages).filter(isListed);
  const current = pages.find(({ path }) => path === page);
  if (!current) return <Navigate to="/settings/$page" params={{ page: pages[0]?.path ?? '' }} replace />;
  return (
    <Page title={t.title}>
      <div className="flex flex-col gap-x-10 gap-y-6 lg:flex-row">
        <nav aria-label={t.title} className="-m-1 flex shrink-0 flex-col gap-2 p-1 lg:-ms-3.5 lg:w-44 lg:gap-4">
          {SETTINGS_GROUPS.map((group) => (
            <div
              key={group.title.en}
              role="group"
              aria-label={group.title[language]}
              className="flex flex-wrap gap-0.5 lg:flex-col"
            >
              <span aria-hidden className="hidden px-2.5 pb-0.5 text-xs font-medium text-soft lg:block">
                {group.title[language]}
              </span>
              {group.pages.filter(isListed).map(({ path, title }) => (
                <Link
                  key={path}
                  to="/settings/$page"
                  params={{ page: path }}
                  className="rounded-lg px-2.5 py-1.5 lg:py-1 whitespace-nowrap text-soft hover:text-ink aria-[current]:bg-hover aria-[current]:font-medium aria-[current]:text-ink"
                >
                  {title[language]}
                </Link>
              ))}
            </div>
          ))}
        </nav>
        <div className="grid min-w-0 flex-1 grid-cols-1 content-start gap-10">
          <Suspense key={current.path} fallback={<Loading />}>
            <current.Component />
          </Suspense>
        </div>
      </div>
    </Page>
  );
}
