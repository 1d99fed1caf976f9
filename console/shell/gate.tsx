import { Navigate } from '@tanstack/react-router';
import { useEffect, useState, type ReactNode } from 'react';
import { codeOf } from '../app/client.ts';
import { useRead } from '../app/queries.ts';
import { MeContext } from '../app/session.tsx';
import { chosenWorkspace, enterWorkspace } from '../app/workspace.ts';
import { Button, PublicPage, Loaded } from '../ui/index.ts';
import { useSignOut } from './account-menu.tsx';
import { useStrings } from './strings.ts';

/** Shows its children to a member, and to anyone else the way in. */
export function Gate({ children }: { children: ReactNode }): ReactNode {
  const me = useRead('account.me');
  if (codeOf(me.error) === 'unauthenticated') return <ToSignIn />;
  if (codeOf(me.error) === 'forbidden') return <Outside />;
  return <Loaded query={me}>{(data) => <MeContext value={data}>{children}</MeContext>}</Loaded>;
}

function ToSignIn(): ReactNode {
  const [search] = useState(location.pathname === '/' ? {} : { next: location.pathname });
  return <Navigate to="/sign-in" search={search} replace />;
}

/** They were removed from the chosen workspace, and may have another. */
function Outside(): ReactNode {
  const t = useStrings();
  const signOut = useSignOut();
  const [chosen] = useState(chosenWorkspace);
  useEffect(() => {
    if (chosen) enterWorkspace(null);
  }, [chosen]);
  if (chosen) return null;
  return (
    <PublicPage title={t.noWorkspace} description={t.askForInvitation}>
      <Button onClick={signOut}>{t.signOut}</Button>
    </PublicPage>
  );
}
