import type { Firing, NoticeCount, Resume, RevealedSecret } from '../contracts/automations.ts';
import type { Page, PageQuery } from '../contracts/common.ts';
import type { PreviewTimingInput, Schedule, ScheduleInput, TimingPreview } from '../contracts/schedules.ts';
import type { CreatedTrigger, Trigger, TriggerEvent, TriggerInput } from '../contracts/triggers.ts';
import { route, type Http } from './http.ts';

/** Each `id` may be a name. */
export interface Automations<View, Input = never> {
  /** Your own or, for an admin, all. */
  list(): Promise<View[]>;
  get(id: string): Promise<View>;
  /** Replaces the whole definition. */
  change(id: string, definition: Input): Promise<View>;
  delete(id: string): Promise<void>;
  pause(id: string): Promise<View>;
  resume(id: string, options?: Partial<Resume>): Promise<View>;
  takeOver(id: string): Promise<View>;
  history(id: string, query?: Partial<PageQuery>): Promise<Page<Firing>>;
}

export interface Schedules extends Automations<Schedule, ScheduleInput> {
  create(definition: ScheduleInput): Promise<Schedule>;
  preview(timing: PreviewTimingInput): Promise<TimingPreview>;
  run(id: string): Promise<Firing>;
}

export interface Triggers extends Automations<Trigger, TriggerInput> {
  create(definition: TriggerInput): Promise<CreatedTrigger>;
  replaceSecret(id: string, secret?: string): Promise<RevealedSecret>;
  event(id: string, firingId: string): Promise<TriggerEvent>;
  replay(id: string, firingId: string): Promise<Firing>;
}

function automations<View, Input>(http: Http, root: string): Automations<View, Input> {
  const repeatable = true;
  return {
    list: () => http.json('GET', root),
    get: (id) => http.json('GET', root + route`/${id}`),
    change: (id, json) => http.json('PUT', root + route`/${id}`, { json }),
    delete: (id) => http.json('DELETE', root + route`/${id}`),
    pause: (id) => http.json('POST', root + route`/${id}/pause`, { repeatable }),
    resume: (id, json = {}) => http.json('POST', root + route`/${id}/resume`, { json, repeatable }),
    takeOver: (id) => http.json('POST', root + route`/${id}/take-over`, { repeatable }),
    history: (id, query) => http.json('GET', root + route`/${id}/history`, { query }),
  };
}

export interface AutomationNotices {
  /** Of the schedules and triggers that paused themselves, and wait for you. */
  countNotices(): Promise<NoticeCount>;
}

export function automationNotices(http: Http): AutomationNotices {
  return { countNotices: () => http.json('GET', '/automations/notices/count') };
}

export function schedules(http: Http): Schedules {
  return {
    ...automations(http, '/schedules'),
    create: (json) => http.json('POST', '/schedules', { json }),
    preview: (json) => http.json('POST', '/schedules/preview', { json, repeatable: true }),
    run: (id) => http.json('POST', route`/schedules/${id}/run`),
  };
}

export function triggers(http: Http): Triggers {
  return {
    ...automations(http, '/triggers'),
    create: (json) => http.json('POST', '/triggers', { json }),
    replaceSecret: (id, secret) => http.json('POST', route`/triggers/${id}/secret`, { json: { secret } }),
    event: (id, firingId) => http.json('GET', route`/triggers/${id}/history/${firingId}`),
    replay: (id, firingId) => http.json('POST', route`/triggers/${id}/history/${firingId}/replay`),
  };
}
