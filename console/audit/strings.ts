import { defineStrings } from '../app/strings.ts';

export const useStrings = defineStrings({
  en: {
    title: 'Audit log',
    about: 'Decisions, refusals, uses of secrets and changes to settings. No entry can be changed.',
    export: (format: string) => `Export ${format}`,
    scope: 'Log of',
    scopes: { workspace: 'This workspace', organization: 'The organization' },
    action: 'Action',
    person: 'Person',
    anyone: 'Anyone',
    target: 'Target',
    since: 'From',
    until: 'Through',
    none: 'No entries match',
  },
  zh: {
    title: '审计日志',
    about: '审批决定、拒绝、密钥使用和设置变更。任何记录都无法修改。',
    export: (format: string) => `导出 ${format}`,
    scope: '范围',
    scopes: { workspace: '本工作区', organization: '整个组织' },
    action: '操作',
    person: '操作者',
    anyone: '所有人',
    target: '对象',
    since: '开始日期',
    until: '结束日期',
    none: '没有符合条件的记录',
  },
});
