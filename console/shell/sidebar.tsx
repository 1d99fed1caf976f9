import { Link, useLocation } from '@tanstack/react-router';
import { PanelLeft, Search, Settings } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePreferences } from '../app/preferences.tsx';
import { ConversationList } from '../conversations/list.tsx';
import { TopicList } from '../topics/list.tsx';
import { IconButton, SIDEBAR_ROW } from '../ui/index.ts';
import { AccountMenu } from './account-menu.tsx';
import { NAVIGATION } from './navigation.ts';
import { useStrings } from './strings.ts';
import { WorkspaceMenu } from './workspace-menu.tsx';

export type SidebarDialog = 'search' | 'topic';

/** Its dialogs are the shell's, so that they outlast a drawer that closes. */
export function Sidebar({
  onHide,
  onOpen,
}: {
  onHide: () => void;
  onOpen: (dialog: SidebarDialog) => void;
}): ReactNode {
  const t = useStrings();
  const { language } = usePreferences();
  const path = useLocation({ select: ({ pathname }) => pathname });
  return (
    <nav aria-label={t.sidebar} className="flex h-full w-68 shrink-0 flex-col border-e bg-sunken">
      <div className="flex h-13 shrink-0 items-center px-2">
        <WorkspaceMenu />
        <IconButton icon={Search} label={t.search} onClick={() => onOpen('search')} className="ms-auto" />
        <IconButton icon={PanelLeft} label={t.hideSidebar} onClick={onHide} />
      </div>
      <div className="relative flex flex-1 flex-col overflow-y-auto px-2 py-1">
        <div className="grid gap-px">
          {NAVIGATION.map(({ to, also, icon: Icon, title, Badge }) => (
            <Link key={to} to={to} className={SIDEBAR_ROW} aria-current={also?.test(path) ? 'page' : undefined}>
              <Icon />
              <span className="flex-1">{title[language]}</span>
              {Badge && <Badge />}
            </Link>
          ))}
        </div>
        <TopicList onAdd={() => onOpen('topic')} />
        <ConversationList />
      </div>
      <div className="flex items-center gap-1 border-t p-2">
        <AccountMenu />
        <Link to="/settings" aria-label={t.settings} title={t.settings} className={SIDEBAR_ROW}>
          <Settings />
        </Link>
      </div>
    </nav>
  );
}
