import type { InspectTerminal, StartTerminal } from '../../contracts/terminals.ts';
import { Failure } from '../failure.ts';
import type { Routes } from '../server.ts';
import { Terminal } from './terminal.ts';

/** A terminal that has ended is kept until the worker has recorded that, and closes it. */
export function terminalRoutes(beforeEach: () => void): Routes {
  const terminals = new Map<string, Terminal>();

  function find(id: string | null): Terminal {
    const terminal = terminals.get(id ?? '');
    if (!terminal) throw new Failure('not_found', 'This terminal has ended.');
    return terminal;
  }

  return {
    async 'POST /terminals'(request) {
      const wanted = await request.json<StartTerminal>();
      beforeEach();
      terminals.set(wanted.id, await Terminal.start(wanted));
      return {};
    },
    'POST /terminals/attach': ({ query, body }) => find(query.get('id')).attach(body, Number(query.get('after'))),
    async 'POST /terminals/report'(request) {
      const { id, commandsSeen } = await request.json<InspectTerminal>();
      return find(id).report(commandsSeen);
    },
    'POST /terminals/kill'({ query }) {
      find(query.get('id')).kill();
      return {};
    },
    'DELETE /terminals'({ query }) {
      terminals.delete(query.get('id') ?? '');
      return {};
    },
  };
}
