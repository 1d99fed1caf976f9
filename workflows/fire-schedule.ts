import { activities } from './activities.ts';

/** What a Temporal Schedule starts. The run that follows is a workflow of its own, and outlives this one. */
export function fireSchedule({ scheduleId }: { scheduleId: string }): Promise<void> {
  return activities('start what is due').fireSchedule({ scheduleId, time: Date.now() });
}
