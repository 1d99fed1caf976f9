import type { Stale } from '../app/queries.ts';

export type Tab = 'schedules' | 'triggers' | 'webhooks';

const AUTOMATIONS: Stale[] = ['automations', 'schedules', 'triggers', 'webhooks'];

export const REFRESH = { refresh: AUTOMATIONS };
export const REFRESH_WITH_RUN = { refresh: AUTOMATIONS.concat('conversations') };
export const LIVE = { refetchInterval: 3000 };
