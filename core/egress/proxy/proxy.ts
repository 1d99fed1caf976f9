import type { Duplex } from 'node:stream';
import { getCACertificates } from 'node:tls';
import type { EgressRequest } from '../../../contracts/sandbox-protocol.ts';
import type { Database } from '../../platform/database.ts';
import type { GuardDeps } from '../guard.ts';
import { systemNetwork } from '../network.ts';
import { loadAuthority } from './authority.ts';
import { createAuthorizer, type ProxiedSandbox } from './authorizer.ts';
import { ProxyConnection } from './connection.ts';

/** A sandbox's only way out. It listens nowhere: each connection is handed to it as a stream. */
export interface SandboxProxy extends Disposable {
  /** What programs in the sandbox are to trust. */
  trust: EgressRequest;
  serve(stream: Duplex): void;
}

export type ProxyDeps = GuardDeps & { db: Database };

export async function openProxy(deps: ProxyDeps, sandbox: ProxiedSandbox): Promise<SandboxProxy> {
  const { config, network = systemNetwork } = deps;
  const authority = await loadAuthority(config.PERDURE_HOME);
  const authorizer = createAuthorizer(deps, sandbox);
  const authorities = [authority.certificate, ...network.trust().certificates];
  const builtIn = new Set(getCACertificates('bundled').map(unwrapped));
  return {
    trust: {
      authorities: `${authorities.join('\n')}\n`,
      authoritiesBeyondNode: `${authorities.filter((pem) => !builtIn.has(unwrapped(pem))).join('\n')}\n`,
    },
    serve: (stream) =>
      new ProxyConnection({ config, network, authority, authorizer, sandboxId: sandbox.id }, stream).serve(),
    [Symbol.dispose]: () => authorizer[Symbol.dispose](),
  };
}

const unwrapped = (pem: string): string => pem.replaceAll(/\s/g, '');
