import { z } from 'zod';
import {
  AutomationParams,
  Firing,
  NoticeCount,
  ReplaceSecret,
  Resume,
  RevealedSecret,
  type AutomationKind,
} from '../automations.ts';
import { pageOf, PageQuery, withSeen } from '../common.ts';
import { route } from '../route.ts';
import { PreviewTiming, Schedule, ScheduleDefinition, TimingPreview } from '../schedules.ts';
import { CreatedTrigger, EventParams, SetTrigger, Trigger, TriggerEvent } from '../triggers.ts';

/** The routes that schedules and triggers have alike. */
function automationRoutes<View extends z.ZodType>(kind: AutomationKind, returns: View) {
  const [path, noun] = [`/${kind}s/:id`, kind === 'schedule' ? 'Schedule' : 'Trigger'] as const;
  const params = AutomationParams;
  const repeatable = true;
  return {
    get: route(`GET ${path}`, { id: `get${noun}`, summary: `Get a ${kind}`, params, returns }),
    delete: route(`DELETE ${path}`, {
      id: `delete${noun}`,
      summary: 'Delete it with its history. Its conversations stay',
      params,
    }),
    pause: route(`POST ${path}/pause`, { id: `pause${noun}`, summary: 'Pause it', params, returns, repeatable }),
    resume: route(`POST ${path}/resume`, {
      id: `resume${noun}`,
      summary: 'Resume it',
      params,
      body: Resume.nullish(),
      returns,
      repeatable,
    }),
    takeOver: route(`POST ${path}/take-over`, {
      id: `takeOver${noun}`,
      summary: 'Become its owner',
      params,
      returns,
      repeatable,
    }),
    history: route(`GET ${path}/history`, {
      id: `list${noun}History`,
      summary: kind === 'schedule' ? 'List the times that it was due' : 'List the events that it received',
      params,
      query: PageQuery,
      returns: pageOf(Firing),
    }),
  };
}

export const automations = {
  countNotices: route('GET /automations/notices/count', {
    id: 'countAutomationNotices',
    summary: 'Count the schedules and triggers that paused themselves, and wait for you',
    returns: NoticeCount,
  }),
};

export const schedules = {
  list: route('GET /schedules', {
    id: 'listSchedules',
    summary: 'List your schedules or, for an admin, all',
    returns: z.array(Schedule),
  }),
  change: route('PUT /schedules/:id', {
    id: 'changeSchedule',
    summary: 'Replace its definition',
    params: AutomationParams,
    body: withSeen(ScheduleDefinition),
    returns: Schedule,
  }),
  create: route('POST /schedules', {
    id: 'createSchedule',
    summary: 'Make a schedule, which acts as you',
    body: ScheduleDefinition,
    status: 201,
    returns: Schedule,
  }),
  preview: route('POST /schedules/preview', {
    id: 'previewSchedule',
    summary: 'List the first times of a schedule that would begin now',
    body: PreviewTiming,
    returns: TimingPreview,
    repeatable: true,
  }),
  run: route('POST /schedules/:id/run', {
    id: 'runSchedule',
    summary: 'Run it now, also while it is paused',
    params: AutomationParams,
    status: 202,
    returns: Firing,
  }),
  ...automationRoutes('schedule', Schedule),
};

export const triggers = {
  list: route('GET /triggers', {
    id: 'listTriggers',
    summary: 'List your triggers or, for an admin, all',
    returns: z.array(Trigger),
  }),
  change: route('PUT /triggers/:id', {
    id: 'changeTrigger',
    summary: 'Replace its definition',
    params: AutomationParams,
    body: withSeen(SetTrigger),
    returns: Trigger,
  }),
  create: route('POST /triggers', {
    id: 'createTrigger',
    summary: 'Make a trigger, which acts as you',
    body: SetTrigger,
    status: 201,
    returns: CreatedTrigger,
  }),
  replaceSecret: route('POST /triggers/:id/secret', {
    id: 'replaceTriggerSecret',
    summary: 'Replace its secret. The old one stops working',
    params: AutomationParams,
    body: ReplaceSecret.nullish(),
    positional: 'secret',
    returns: RevealedSecret,
  }),
  event: route('GET /triggers/:id/history/:firingId', {
    id: 'getTriggerEvent',
    summary: 'Get an event that came for you, with its body',
    params: EventParams,
    returns: TriggerEvent,
  }),
  replay: route('POST /triggers/:id/history/:firingId/replay', {
    id: 'replayTriggerEvent',
    summary: 'Start a new run from an event, whatever the filters say',
    params: EventParams,
    status: 202,
    returns: Firing,
  }),
  ...automationRoutes('trigger', Trigger),
};
