import { createContext, use, useState, type ReactNode } from 'react';
import { PerdureError, type Client } from '../../client/index.ts';
import { useProvided } from './context.ts';
import { chosenWorkspace, clientFor } from './workspace.ts';

const ClientContext = createContext<Client | undefined>(undefined);
const ConnectedContext = createContext(true);

export function useClient(): Client {
  return useProvided(ClientContext);
}

/** False while the server is not answering. The client keeps trying by itself. */
export function useConnected(): boolean {
  return use(ConnectedContext);
}

export function codeOf(error: unknown): string | undefined {
  return error instanceof PerdureError ? error.code : undefined;
}

export function ClientProvider({ children }: { children: ReactNode }): ReactNode {
  const [connected, setConnected] = useState(true);
  const [client] = useState(() =>
    clientFor(chosenWorkspace(), { onConnection: (state) => setConnected(state === 'restored') }),
  );
  return (
    <ClientContext value={client}>
      <ConnectedContext value={connected}>{children}</ConnectedContext>
    </ClientContext>
  );
}
