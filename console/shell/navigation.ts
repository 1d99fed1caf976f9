import type { LinkProps } from '@tanstack/react-router';
import { Activity, Brain, CalendarClock, Library, ShieldCheck, SquarePen, type LucideIcon } from 'lucide-react';
import type { ComponentType } from 'react';
import type { Translated } from '../app/strings.ts';
import { ApprovalCount } from '../approvals/count.tsx';
import { NoticeCount } from '../automations/count.tsx';

interface Destination {
  to: LinkProps['to'];
  /** The other paths that belong to it. */
  also?: RegExp;
  icon: LucideIcon;
  title: Translated;
  /** Shown at the row's end, such as a count of what waits there. */
  Badge?: ComponentType;
}

/** The links at the top of the sidebar. */
export const NAVIGATION: Destination[] = [
  { to: '/', icon: SquarePen, title: { en: 'New conversation', zh: '新对话' } },
  { to: '/approvals', icon: ShieldCheck, title: { en: 'Approvals', zh: '审批' }, Badge: ApprovalCount },
  { to: '/memory', icon: Brain, title: { en: 'Memory', zh: '记忆' } },
  { to: '/knowledge', icon: Library, title: { en: 'Knowledge', zh: '知识库' } },
  {
    to: '/schedules',
    also: /^\/(triggers|webhooks)\b/,
    icon: CalendarClock,
    title: { en: 'Automations', zh: '自动化' },
    Badge: NoticeCount,
  },
  { to: '/runs', icon: Activity, title: { en: 'Runs', zh: '运行记录' } },
];
