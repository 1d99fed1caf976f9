import { sandboxRouter } from './activities.ts';

/** A recycle, reset, restore or upload that a member asked for, carried out on the sandbox's host. */
export function sandboxOperation(job: { operationId: string }): Promise<void> {
  return sandboxRouter()('operate', (at) => at.operateSandbox(job));
}
