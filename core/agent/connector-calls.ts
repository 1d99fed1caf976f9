import type { CallRef } from '../../contracts/workflows.ts';
import { getAccess, NeedsGrant, type Access } from '../connectors/access.ts';
import type { ConversationLink } from '../connectors/mcp/pool.ts';
import type { Servers } from '../connectors/mcp/servers.ts';
import { stdioHostIn } from '../connectors/stdio-host.ts';
import { beginWait } from '../connectors/waits.ts';
import type { DeltaWriter } from '../events/deltas.ts';
import { Refusal } from '../platform/errors.ts';
import { changeRunAndRoot, rootOf, workflowIdOf, type ActiveRun } from '../runs/active-run.ts';
import { watchForStop } from '../runs/stop-watch.ts';
import type { OpenSandbox } from '../sandboxes/open.ts';
import type { Redactor } from '../secrets/redactor.ts';
import type { ConnectorCalls, RunConnector } from '../tools/tool.ts';
import { Parked } from '../waits/call-waits.ts';
import type { Agent } from './agent.ts';

interface Call {
  ref: CallRef;
  run: ActiveRun;
  signal: AbortSignal;
  deltas: DeltaWriter;
  redact: Redactor;
}

type Work<Result> = (servers: Servers, link: ConversationLink, signal: AbortSignal) => Promise<Result>;

/** Always as the member who asked for the run, whoever has approved the call. */
export function bindConnectors(agent: Agent, call: Call, sandbox?: OpenSandbox): ConnectorCalls {
  const { ref, run, deltas, redact } = call;
  const asker = { workspaceId: run.workspaceId, memberId: run.memberId, sandboxId: run.sandboxId, runId: run.id };
  const onProgress = (text: string): void => deltas.progress(redact.text(text));

  async function reach<Result>(connector: RunConnector, work: Work<Result>): Promise<Result> {
    using stop = watchForStop(agent, ref);
    const [servers, place] = await Promise.all([
      agent.connectors.servers(),
      sandbox && stdioHostIn(agent, asker, sandbox),
    ]);
    for (;;) {
      const access = await getAccess(agent.db, asker, connector);
      const link = { access, asker, place, conversationId: rootOf(run).conversationId };
      try {
        return await work(servers, link, AbortSignal.any([call.signal, stop.signal]));
      } catch (error) {
        if (!(error instanceof NeedsGrant) || sandbox) throw error;
        await awaitGrant(agent, call, access, error);
      }
    }
  }

  return {
    list: (connector) => reach(connector, (servers, link) => servers.list(link)),
    call: (connector, tool, input) =>
      reach(connector, async (servers, link, signal) => {
        const known =
          typeof tool === 'string' ? (await servers.list(link)).tools.find(({ name }) => name === tool) : tool;
        if (known) return servers.call(link, known, input, { signal, onProgress });
        throw new Refusal(
          'not_found',
          `Not run: ${connector.name} has no such tool. ${connector.name}__list_tools lists them.`,
        );
      }),
  };
}

/** Parks the call until someone connects. Returns only if that has just happened. */
async function awaitGrant({ db }: Agent, { ref, run }: Call, access: Access, refusal: NeedsGrant): Promise<void> {
  const { callId } = ref;
  const waits = await changeRunAndRoot(db, ref, run, async ({ tx }, _run, root) => {
    if (await tx.selectFrom('inbox').select('id').where('runId', '=', run.id).executeTakeFirst()) {
      throw new Refusal(
        'forbidden',
        `Not run: ${refusal.message} The person has sent a message instead, which follows.`,
      );
    }
    if (!(await beginWait(tx, run, access, { callId, workflowId: workflowIdOf(run) }))) return false;
    // The server has done nothing, so the call counts as not begun, and passes the gate again when it wakes.
    await tx
      .updateTable('openCalls')
      .set({ startedAt: null, waitingOn: 'connection' })
      .where('id', '=', callId)
      .execute();
    root.addEvent(rootOf(run).runId, {
      type: 'connection.requested',
      callId: run.parentCallId ?? callId,
      connector: access.name,
      scope: access.credentials,
      memberId: run.memberId,
      reason: refusal.message,
    });
    return true;
  });
  if (waits) throw new Parked({ on: 'connection', id: callId });
}
