import { Pencil, Trash2, Unplug } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { AccountScope, Connector } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useScopeRights } from '../app/session.tsx';
import { Badge, Button, Confirm, ListRow, Menu, MenuItem, MenuLabel, Switch, type Tone } from '../ui/index.ts';
import { ConnectDialog } from './connect-dialog.tsx';
import { InstallDialog } from './install-dialog.tsx';
import { SCOPES } from './queries.ts';
import { useStrings } from './strings.ts';
import { TestDialog } from './test-dialog.tsx';

const TONES: Record<Connector['status'], Tone> = {
  disabled: 'neutral',
  untested: 'neutral',
  ready: 'success',
  needs_grant: 'warning',
  failing: 'danger',
};

export function ConnectorRow({ connector }: { connector: Connector }): ReactNode {
  const [t, rights] = [useStrings(), useScopeRights()];
  const { name, kind, server, credentials, grants, status, toolCount } = connector;
  const [open, setOpen] = useState<'connect' | 'edit' | 'uninstall'>();
  const onClose = (): void => setOpen(undefined);
  const enable = useAction((scope?: AccountScope) => client.connectors.enable(name, scope), {
    refresh: ['connectors'],
  });
  const disable = useAction(() => client.connectors.disable(name), { refresh: ['connectors'] });
  const revoke = useAction((scope: AccountScope) => client.connectors.revoke(name, scope), { refresh: ['connectors'] });
  const test = useAction(() => client.connectors.test(name), { refresh: ['connectors'] });

  const account = kind === 'remote' ? credentials : null;
  const lacksAccount = status === 'needs_grant' || !grants.some(({ scope }) => scope === account);
  const revocable = grants.filter(({ scope }) => rights[scope]);
  const choosesAccount = rights.workspace && account !== null;
  const detail = [
    kind === 'stdio' ? t.inSandbox(server) : server,
    account && t.accounts[account],
    toolCount !== null && t.tools(toolCount),
  ];
  return (
    <ListRow title={<code>{name}</code>} detail={detail.filter(Boolean).join(' · ')}>
      <Badge tone={TONES[status]}>{t.statuses[status]}</Badge>
      {account && rights[account] && lacksAccount && (
        <Button size="sm" variant={status === 'needs_grant' ? 'primary' : 'ghost'} onClick={() => setOpen('connect')}>
          {t.connect}
        </Button>
      )}
      {credentials && rights.member && (
        <Button size="sm" busy={test.isPending} onClick={() => test.mutate()}>
          {t.test}
        </Button>
      )}
      {rights.workspace && (
        <Switch
          aria-label={t.enable(name)}
          checked={credentials !== null}
          onCheckedChange={(on) => (on ? enable.mutate(undefined) : disable.mutate())}
        />
      )}
      {(choosesAccount || rights.organization || revocable.length > 0) && (
        <Menu label={t.more(name)}>
          {choosesAccount && <MenuLabel>{t.whose}</MenuLabel>}
          {choosesAccount &&
            SCOPES.map((scope) => (
              <MenuItem key={scope} checked={scope === account} onSelect={() => enable.mutate(scope)}>
                {t.accounts[scope]}
              </MenuItem>
            ))}
          {revocable.map(({ scope }) => (
            <MenuItem key={scope} icon={Unplug} onSelect={() => revoke.mutate(scope)}>
              {t.disconnect[scope]}
            </MenuItem>
          ))}
          {rights.organization && (
            <>
              <MenuItem icon={Pencil} onSelect={() => setOpen('edit')}>
                {t.edit}
              </MenuItem>
              <MenuItem icon={Trash2} danger onSelect={() => setOpen('uninstall')}>
                {t.uninstall}
              </MenuItem>
            </>
          )}
        </Menu>
      )}
      {test.data && <TestDialog name={name} result={test.data} onClose={test.reset} />}
      {open === 'connect' && account && <ConnectDialog connector={connector} scope={account} onClose={onClose} />}
      {open === 'edit' && <InstallDialog connector={connector} taken={[]} onClose={onClose} />}
      {open === 'uninstall' && (
        <Confirm
          title={`${t.uninstall} ${name}`}
          description={t.uninstallWarning}
          action={t.uninstall}
          onConfirm={() => client.connectors.uninstall(name)}
          refresh={['connectors']}
          onClose={onClose}
        />
      )}
    </ListRow>
  );
}
