import { lazy, type ComponentType } from 'react';
import type { Translated } from '../app/strings.ts';

export interface SettingsPage {
  /** It is shown at /settings/<path>. */
  path: string;
  title: Translated;
  /** Listed only for owners and admins. */
  adminOnly?: boolean;
  /** Listed only for those who run the installation. */
  operatorOnly?: boolean;
  Component: ComponentType;
}

export const SETTINGS_GROUPS: { title: Translated; pages: SettingsPage[] }[] = [
  {
    title: { en: 'You', zh: '个人' },
    pages: [
      { path: 'account', title: { en: 'Account', zh: '账号' }, Component: lazy(() => import('../team/account.tsx')) },
      {
        path: 'appearance',
        title: { en: 'Appearance', zh: '外观' },
        Component: lazy(() => import('./appearance.tsx')),
      },
      { path: 'keys', title: { en: 'API keys', zh: 'API 密钥' }, Component: lazy(() => import('../team/keys.tsx')) },
      { path: 'git', title: { en: 'Git', zh: 'Git' }, Component: lazy(() => import('../git/page.tsx')) },
    ],
  },
  {
    title: { en: 'Team', zh: '团队' },
    pages: [
      { path: 'members', title: { en: 'Members', zh: '成员' }, Component: lazy(() => import('../team/members.tsx')) },
      {
        path: 'workspaces',
        title: { en: 'Workspaces', zh: '工作区' },
        Component: lazy(() => import('../team/workspaces.tsx')),
      },
      {
        path: 'channels',
        title: { en: 'Channels', zh: '渠道' },
        Component: lazy(() => import('../channels/page.tsx')),
      },
      { path: 'usage', title: { en: 'Usage', zh: '用量' }, Component: lazy(() => import('../usage/page.tsx')) },
    ],
  },
  {
    title: { en: 'Agent', zh: '智能体' },
    pages: [
      { path: 'models', title: { en: 'Models', zh: '模型' }, Component: lazy(() => import('../models/page.tsx')) },
      { path: 'persona', title: { en: 'Persona', zh: '人设' }, Component: lazy(() => import('../team/persona.tsx')) },
      {
        path: 'roles',
        title: { en: 'Roles and limits', zh: '角色与上限' },
        Component: lazy(() => import('../agent/settings.tsx')),
      },
      { path: 'skills', title: { en: 'Skills', zh: '技能' }, Component: lazy(() => import('../skills/skills.tsx')) },
      {
        path: 'connectors',
        title: { en: 'Connectors', zh: '连接器' },
        Component: lazy(() => import('../connectors/connectors.tsx')),
      },
      {
        path: 'web-search',
        title: { en: 'Web search', zh: '网页搜索' },
        adminOnly: true,
        Component: lazy(() => import('../web/settings.tsx')),
      },
    ],
  },
  {
    title: { en: 'Control', zh: '管控' },
    pages: [
      { path: 'policy', title: { en: 'Policy', zh: '策略' }, Component: lazy(() => import('../policy/page.tsx')) },
      {
        path: 'network',
        title: { en: 'Network', zh: '网络' },
        Component: lazy(() => import('../network/network.tsx')),
      },
      {
        path: 'secrets',
        title: { en: 'Secrets', zh: '密钥' },
        Component: lazy(() => import('../secrets/secrets.tsx')),
      },
      {
        path: 'audit',
        title: { en: 'Audit log', zh: '审计日志' },
        adminOnly: true,
        Component: lazy(() => import('../audit/audit.tsx')),
      },
      {
        path: 'operations',
        title: { en: 'Operations', zh: '运维' },
        operatorOnly: true,
        Component: lazy(() => import('../operations/page.tsx')),
      },
    ],
  },
];
