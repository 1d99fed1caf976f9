import { updateRow } from '../platform/database.ts';
import { Refusal } from '../platform/errors.ts';
import type { Services } from '../platform/services.ts';
import { changeRunAndRoot, rootOf, workflowIdOf } from '../runs/active-run.ts';
import { watchForStop } from '../runs/stop-watch.ts';
import type { OpenSandbox } from '../sandboxes/open.ts';
import type { Action, ToolContext, ToolResult, Waiting } from '../tools/tool.ts';
import { getAccess, NeedsGrant, type Access } from './access.ts';
import type { ConversationLink } from './mcp/pool.ts';
import type { Servers } from './mcp/servers.ts';
import { stdioHostIn } from './stdio-host.ts';
import { beginWait } from './waits.ts';

export interface CallDeps extends Pick<Services, 'db' | 'config' | 'notifications'> {
  /** Loads the SDK on first need. */
  servers: () => Promise<Servers>;
}

export interface RunConnector {
  id: string;
  name: string;
  description: string;
  stdio: boolean;
}

type Work<Input> = (
  input: Input,
  servers: Servers,
  link: ConversationLink,
  watching: Parameters<Servers['call']>[3],
) => Promise<ToolResult>;

/** Work on a connector's server, always as the member who asked for the run, whoever has approved the call. */
export function onServer<Input>(
  deps: CallDeps,
  connector: RunConnector,
  readOnly: boolean,
  work: Work<Input>,
): Action<Input> {
  async function reach(input: Input, context: ToolContext, access: Access, sandbox?: OpenSandbox): Promise<ToolResult> {
    const { ref, run, caller: asker } = context;
    using stop = watchForStop(deps, ref);
    const [servers, place] = await Promise.all([deps.servers(), sandbox && stdioHostIn(deps, asker, sandbox)]);
    const link = { access, asker, place, conversationId: rootOf(run).conversationId };
    const signal = AbortSignal.any([context.signal, stop.signal]);
    return await work(input, servers, link, { signal, onProgress: context.progress });
  }
  const accessOf = ({ caller }: ToolContext): Promise<Access> => getAccess(deps.db, caller, connector);

  // A stdio server may change the sandbox's files, whatever it says of a tool.
  if (connector.stdio) {
    return {
      effect: 'sandbox',
      unjournalled: true,
      run: async (input, context) => reach(input, context, await accessOf(context), context.sandbox),
    };
  }
  return {
    effect: readOnly ? 'none' : 'external',
    async run(input: Input, context: ToolContext): Promise<ToolResult | Waiting> {
      for (;;) {
        const access = await accessOf(context);
        try {
          return await reach(input, context, access);
        } catch (error) {
          if (!(error instanceof NeedsGrant)) throw error;
          if (await askToConnect(deps, context, access, error))
            return { wait: { on: 'connection', id: context.call.id } };
        }
      }
    },
  };
}

/** Returns whether the call has to wait, which it need not if someone has just connected. */
function askToConnect(
  { db }: CallDeps,
  { call: { id: callId }, run }: ToolContext,
  access: Access,
  refusal: NeedsGrant,
): Promise<boolean> {
  return changeRunAndRoot(db, run, async (root) => {
    const { tx } = root;
    if (await tx.selectFrom('inbox').select('id').where('runId', '=', run.id).executeTakeFirst()) {
      throw new Refusal(
        'forbidden',
        `Not run: ${refusal.message} The person has sent a message instead, which follows.`,
      );
    }
    if (!(await beginWait(tx, run, access, { callId, workflowId: workflowIdOf(run) }))) return false;
    // The server has done nothing, so the call counts as not begun, and passes the gate again when it wakes.
    await updateRow(tx, 'openCalls', callId, { startedAt: null, waitingOn: 'connection' });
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
}
