export { agentRun, closeRun } from './agent-run.ts';
export * from './background.ts';
export { fireSchedule } from './fire-schedule.ts';
export { reflectOnRun } from './reflect-on-run.ts';
export { sandboxOperation } from './sandbox-job.ts';
export { titleConversation } from './title-conversation.ts';
