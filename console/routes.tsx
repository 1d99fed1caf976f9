import { createRootRoute, createRoute, createRouter, lazyRouteComponent } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { Crash, NotFound, Root } from './shell/root.tsx';
import { Shell } from './shell/shell.tsx';
import { Loading } from './ui/index.ts';

type Load = () => Promise<{ default: () => ReactNode }>;

const root = createRootRoute({ component: Root, notFoundComponent: NotFound });
const shell = createRoute({ getParentRoute: () => root, id: 'shell', component: Shell });

/** A page for members, beside the sidebar. */
const page = <Path extends string>(path: Path, load: Load) =>
  createRoute({ getParentRoute: () => shell, path, component: lazyRouteComponent(load) });

/** A page that needs no sign-in. */
const publicPage = <Path extends string>(path: Path, load: Load) =>
  createRoute({ getParentRoute: () => root, path, component: lazyRouteComponent(load) });

const routeTree = root.addChildren([
  shell.addChildren([
    page('/', () => import('./chat/home.tsx')),
    page('/welcome', () => import('./auth/welcome.tsx')),
    page('/conversations/$conversationId', () => import('./chat/page.tsx')),
    page('/archive', () => import('./conversations/archive.tsx')),
    page('/topics/$topicId', () => import('./topics/page.tsx')),
    page('/approvals', () => import('./approvals/inbox.tsx')),
    page('/approvals/$approvalId', () => import('./approvals/inbox.tsx')),
    page('/search', () => import('./memory/search.tsx')),
    page('/memory', () => import('./memory/list.tsx')),
    page('/memory/$memoryId', () => import('./memory/page.tsx')),
    page('/knowledge', () => import('./memory/knowledge.tsx')),
    page('/knowledge/$documentId', () => import('./memory/document.tsx')),
    page('/schedules', () => import('./automations/schedules.tsx')),
    page('/schedules/$id', () => import('./automations/schedule.tsx')),
    page('/triggers', () => import('./automations/triggers.tsx')),
    page('/triggers/$id', () => import('./automations/trigger.tsx')),
    page('/webhooks', () => import('./automations/webhooks.tsx')),
    page('/webhooks/$id', () => import('./automations/webhook.tsx')),
    page('/previews/$previewId', () => import('./computer/open-preview.tsx')),
    page('/runs', () => import('./runs/list.tsx')),
    page('/runs/$runId', () => import('./runs/page.tsx')),
    page('/confirm-email/$token', () => import('./team/email.tsx')),
    page('/settings', () => import('./settings/settings.tsx')),
    page('/settings/$page', () => import('./settings/settings.tsx')),
  ]),
  publicPage('/sign-in', () => import('./auth/sign-in.tsx')),
  publicPage('/join', () => import('./auth/join.tsx')),
  publicPage('/shared/$token', () => import('./auth/shared.tsx')),
]);

type ConsoleRouter = ReturnType<typeof createRouter<typeof routeTree>>;

export function createConsoleRouter(): ConsoleRouter {
  return createRouter({
    routeTree,
    defaultPreload: 'intent',
    defaultErrorComponent: Crash,
    defaultPendingComponent: Loading,
    defaultPendingMinMs: 0,
    notFoundMode: 'root',
  });
}

declare module '@tanstack/react-router' {
  interface Register {
    router: ConsoleRouter;
  }
}
