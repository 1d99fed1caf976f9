import { defineStrings } from '../app/strings.ts';

export const useStrings = defineStrings({
  en: {
    workspace: 'Network',
    workspaceAbout: 'What sandboxes and tools may reach. The strictest matching rule holds, from the next request on.',
    organization: 'Organization rules',
    organizationAbout:
      'These bind every workspace, which can only tighten them. Private addresses must then be named here.',
    noOrganizationRules: 'There are none, so each workspace decides for itself.',
    addOrganizationRules: 'Add rules',
    removeOrganizationRules: 'Remove rules',
    removeWarning: 'Each workspace will decide for itself, also about private addresses.',
    default: 'Other public hosts',
    actions: { allow: 'Allow', confirm: 'Ask for approval', deny: 'Deny' },
    verdicts: { allow: 'Allowed', confirm: 'Needs approval', deny: 'Denied' },
    forms:
      'One a line: example.com, *.example.com or 10.20.0.0/16, with a :port if you like. A private address is refused unless a rule names it or its range.',
    check: 'Try a host',
    checkAbout: 'See what the saved rules say. Nothing connects to it.',
    destination: 'Host or URL',
    checkAction: 'Check',
    grants: 'Approved hosts',
    grantsAbout: 'Each holds for one sandbox, until that is recycled or reset.',
  },
  zh: {
    workspace: '网络',
    workspaceAbout: '沙箱和工具可以访问的范围。多条规则匹配时取最严格的一条，从下一个请求起生效。',
    organization: '组织规则',
    organizationAbout: '约束所有工作区，工作区只能进一步收紧。设置后，私有地址必须在这里写明。',
    noOrganizationRules: '尚未设置，由各工作区自行决定。',
    addOrganizationRules: '添加规则',
    removeOrganizationRules: '移除规则',
    removeWarning: '各工作区将自行决定，包括是否访问私有地址。',
    default: '其他公网主机',
    actions: { allow: '允许', confirm: '需要审批', deny: '拒绝' },
    verdicts: { allow: '允许', confirm: '需要审批', deny: '拒绝' },
    forms:
      '每行一条：example.com、*.example.com 或 10.20.0.0/16，可加 :端口。私有地址只有在规则写明该地址或其网段时才可访问。',
    check: '测试主机',
    checkAbout: '查看已保存的规则如何判定，不会发起连接。',
    destination: '主机或 URL',
    checkAction: '检查',
    grants: '已批准的主机',
    grantsAbout: '每项只对一个沙箱有效，直到该沙箱被回收或重置。',
  },
});
