import type { Terminal, TerminalSize } from '../contracts/terminals.ts';
import { route, type Http } from './http.ts';
import { AttachedTerminal, type AttachOptions } from './terminal-socket.ts';

/** Your own shells in a sandbox. One goes on while nobody is attached, until it is closed or the sandbox stops. */
export interface Terminals {
  list(sandboxId: string): Promise<Terminal[]>;
  get(id: string): Promise<Terminal>;
  open(sandboxId: string, size?: Partial<TerminalSize>): Promise<Terminal>;
  attach(id: string, options: AttachOptions): AttachedTerminal;
  close(id: string): Promise<void>;
}

export function terminals(http: Http): Terminals {
  return {
    list: (id) => http.json('GET', route`/sandboxes/${id}/terminals`),
    get: (id) => http.json('GET', route`/terminals/${id}`),
    open: (id, json = {}) => http.json('POST', route`/sandboxes/${id}/terminals`, { json }),
    attach: (id, options) => new AttachedTerminal(http, id, options),
    close: (id) => http.json('DELETE', route`/terminals/${id}`),
  };
}
