import { ChevronsUpDown, Plus } from 'lucide-react';
import { Fragment, useState, type ReactNode } from 'react';
import { client } from '../app/client.ts';
import { useIsOrganizationAdmin, useMe } from '../app/session.tsx';
import { enterWorkspace } from '../app/workspace.ts';
import { Logo, Menu, MenuItem, MenuLabel, MenuSeparator, Prompt } from '../ui/index.ts';
import { useStrings } from './strings.ts';

export function WorkspaceMenu(): ReactNode {
  const t = useStrings();
  const { workspace, workspaces } = useMe();
  const rulesOrganization = useIsOrganizationAdmin();
  const [creating, setCreating] = useState(false);
  const trigger = (
    <button type="button" className="flex h-9 min-w-0 items-center gap-2 rounded-lg px-2 hover:bg-hover">
      <Logo />
      <span className="sr-only">{t.workspace}: </span>
      <span className="truncate font-semibold">{workspace.name}</span>
      <ChevronsUpDown className="size-3.5 text-faint" />
    </button>
  );
  return (
    <>
      <Menu trigger={trigger} align="start">
        {[...Map.groupBy(workspaces, ({ organizationId }) => organizationId)].map(([organizationId, inIt]) => (
          <Fragment key={organizationId}>
            <MenuLabel>{inIt[0]?.organizationName}</MenuLabel>
            {inIt.map(({ id, name }) => (
              <MenuItem key={id} checked={id === workspace.id} onSelect={() => enterWorkspace(id)}>
                {name}
              </MenuItem>
            ))}
          </Fragment>
        ))}
        {rulesOrganization && (
          <>
            <MenuSeparator />
            <MenuItem icon={Plus} onSelect={() => setCreating(true)}>
              {t.newWorkspace}
            </MenuItem>
          </>
        )}
      </Menu>
      {creating && (
        <Prompt
          title={t.newWorkspace}
          description={t.aboutWorkspaces}
          label={t.name}
          action={t.create}
          onSubmit={async (name) => enterWorkspace((await client.workspaces.create(name)).id)}
          onClose={() => setCreating(false)}
        />
      )}
    </>
  );
}
