import { z } from 'zod';
import { Reach } from '../../contracts/approvals.ts';
import { attempt } from '../../contracts/attempt.ts';
import { Id } from '../../contracts/common.ts';
import type { Button } from './adapter.ts';

/** What a button asks for. It grants nothing: whoever presses it is checked as in the console. Old cards keep theirs. */
const Action = z.discriminatedUnion('do', [
  z.object({ do: z.literal('approve'), approvalId: Id, revision: z.int(), reach: Reach }),
  z.object({ do: z.literal('reject'), approvalId: Id }),
  z.object({ do: z.literal('answer'), runId: Id, callId: Id, text: z.string().min(1).max(200) }),
  z.object({ do: z.literal('stop'), runId: Id }),
]);
export type Action = z.infer<typeof Action>;

export function button(label: string, action: Action, style?: Button['style']): Button {
  return { label, value: JSON.stringify(action), style };
}

export function readAction(value: string): Action | undefined {
  return attempt(() => Action.parse(JSON.parse(value)));
}
