import { useNavigate } from '@tanstack/react-router';
import { Archive, Languages, LogOut, Monitor, Moon, Settings, Sun } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { usePreferences } from '../app/preferences.tsx';
import { useMe } from '../app/session.tsx';
import { forgetStored } from '../app/storage.ts';
import { enterWorkspace } from '../app/workspace.ts';
import { Avatar, Menu, MenuItem, MenuSeparator } from '../ui/index.ts';
import { useStrings } from './strings.ts';

const THEMES = [
  ['light', Sun],
  ['dark', Moon],
  ['system', Monitor],
] as const;

export function useSignOut(): () => void {
  const signOut = useAction(async () => {
    await client.account.signOut();
    // The next person at this browser must not find them.
    for (const kept of ['draft.', 'panel.']) forgetStored(kept);
    enterWorkspace(null, '/sign-in');
  });
  return () => signOut.mutate();
}

export function AccountMenu(): ReactNode {
  const t = useStrings();
  const { user } = useMe();
  const navigate = useNavigate();
  const signOut = useSignOut();
  const { theme, setTheme, language, setLanguage } = usePreferences();
  const trigger = (
    <button type="button" className="flex h-10 min-w-0 flex-1 items-center gap-2.5 rounded-lg px-2 hover:bg-hover">
      <Avatar name={user.name} />
      <span className="sr-only">{t.account}: </span>
      <span className="truncate">{user.name}</span>
    </button>
  );
  return (
    <Menu trigger={trigger} align="start">
      <MenuItem icon={Settings} onSelect={() => void navigate({ to: '/settings' })}>
        {t.settings}
      </MenuItem>
      <MenuItem icon={Archive} onSelect={() => void navigate({ to: '/archive' })}>
        {t.archive}
      </MenuItem>
      <MenuItem icon={Languages} onSelect={() => setLanguage(language === 'en' ? 'zh' : 'en')}>
        {language === 'en' ? '简体中文' : 'English'}
      </MenuItem>
      <MenuSeparator />
      {THEMES.map(([value, icon]) => (
        <MenuItem key={value} icon={icon} checked={theme === value} onSelect={() => setTheme(value)}>
          {t.themes[value]}
        </MenuItem>
      ))}
      <MenuSeparator />
      <MenuItem icon={LogOut} onSelect={signOut}>
        {t.signOut}
      </MenuItem>
    </Menu>
  );
}
