import { lazy, type ComponentType } from 'react';
import type { Translated } from '../app/strings.ts';

export interface SettingsPage {
  /** It is shown at /settings/<path>. */
  path: string;
  title: Translated;
  /** Admins include owners. Operators run the installation. */
  listedFor: 'all' | 'admins' | 'operators';
  Component: ComponentType;
}

type Load = () => Promise<{ default: ComponentType }>;

function page(path: string, title: Translated, load: Load, listedFor: SettingsPage['listedFor'] = 'all'): SettingsPage {
  return { path, title, listedFor, Component: lazy(load) };
}

export const SETTINGS_GROUPS: { title: Translated; pages: SettingsPage[] }[] = [
  {
    title: { en: 'You', zh: '个人' },
    pages: [
      page('account', { en: 'Account', zh: '账号' }, () => import('../team/account.tsx')),
      page('appearance', { en: 'Appearance', zh: '外观' }, () => import('./appearance.tsx')),
      page('keys', { en: 'API keys', zh: 'API 密钥' }, () => import('../team/keys.tsx')),
      page('git', { en: 'Git', zh: 'Git' }, () => import('../git/page.tsx')),
    ],
  },
  {
    title: { en: 'Team', zh: '团队' },
    pages: [
      page('members', { en: 'Members', zh: '成员' }, () => import('../team/members.tsx')),
      page('workspaces', { en: 'Workspaces', zh: '工作区' }, () => import('../team/workspaces.tsx')),
      page('channels', { en: 'Channels', zh: '渠道' }, () => import('../channels/page.tsx')),
      page('usage', { en: 'Usage', zh: '用量' }, () => import('../usage/page.tsx')),
    ],
  },
  {
    title: { en: 'Agent', zh: '智能体' },
    pages: [
      page('models', { en: 'Models', zh: '模型' }, () => import('../models/page.tsx')),
      page('persona', { en: 'Persona', zh: '人设' }, () => import('../team/persona.tsx')),
      page('roles', { en: 'Roles and limits', zh: '角色与上限' }, () => import('../agent/settings.tsx')),
      page('skills', { en: 'Skills', zh: '技能' }, () => import('../skills/skills.tsx')),
      page('brand', { en: 'Brand', zh: '品牌' }, () => import('../brand/page.tsx')),
      page('connectors', { en: 'Connectors', zh: '连接器' }, () => import('../connectors/connectors.tsx')),
      page('web-search', { en: 'Web search', zh: '网页搜索' }, () => import('../web/settings.tsx'), 'admins'),
    ],
  },
  {
    title: { en: 'Control', zh: '管控' },
    pages: [
      page('policy', { en: 'Policy', zh: '策略' }, () => import('../policy/page.tsx')),
      page('network', { en: 'Network', zh: '网络' }, () => import('../network/network.tsx')),
      page('secrets', { en: 'Secrets', zh: '密钥' }, () => import('../secrets/secrets.tsx')),
      page('audit', { en: 'Audit log', zh: '审计日志' }, () => import('../audit/audit.tsx'), 'admins'),
      page('operations', { en: 'Operations', zh: '运维' }, () => import('../operations/page.tsx'), 'operators'),
    ],
  },
];
