import type { ApprovalStatus } from '../../contracts/approvals.ts';
import type { ChannelLanguage } from '../../contracts/channels.ts';

const en = {
  stranger: (url: string) =>
    `I work for the members of a Perdure workspace. If you are one, [get your code](${url}) under Settings > Channels, and send it to me in a direct message.`,
  codeSpent: (url: string) => `That code is wrong, used or expired. [Get a new one](${url}).`,
  codeExposed: 'Others can read that code here, so it no longer works. Get a new one, and send it in a direct message.',
  linked: (name: string, email: string) => `This account is linked to ${name} (${email}).`,
  unlinked: 'This account is no longer linked.',
  help: [
    'Send me a task, with files if it needs them. In a group chat, mention me: each thread is one conversation.',
    '',
    '- `stop` ends what I am doing',
    '- `new` starts a new conversation',
    '- `unlink` separates this account from Perdure',
  ].join('\n'),
  startedAfresh: 'Your next message starts a new conversation.',
  sendAgain: 'I was restored from a backup, and cannot tell whether I dealt with your message. If not, send it again.',
  nothingToStop: 'Nothing is running here.',
  notYours: 'You cannot do that: you neither take part in this conversation nor are asked to approve it.',
  fileUnread: (name: string, reason: string) => `Nothing was started, because I could not fetch ${name}. ${reason}`,
  seeAttached: 'See what is attached.',
  seeAbove: 'See above.',

  open: 'Open in Perdure',
  stop: 'Stop',
  working: 'Working…',
  queued: 'Waiting for its turn…',
  retrying: 'The model did not answer. Trying again…',
  sleeping: (until: string) => `Waiting until ${until}`,
  paused: {
    workspace: 'An operator has paused this workspace. I go on when the pause ends.',
    restore: 'This was restored from a backup. Resume it in Perdure, or stop it.',
  },
  waitingForApproval: 'Waiting for approval',
  waitingForAnswer: 'Waiting for an answer',
  waitingForAccount: (connector: string) => `Connect ${connector} in Perdure to go on`,
  done: (steps: number) => (steps === 0 ? 'Done.' : `Done in ${steps} ${steps === 1 ? 'step' : 'steps'}.`),
  ended: 'Ended.',
  stopped: 'Stopped.',
  failed: (reason: string) => `**This failed.** ${reason}`,
  wholeAttached: 'This is the start. The whole reply is attached.',
  onlyAttached: 'The reply cannot be shown here, so it is attached.',
  seeConsole: 'Something needs you that cannot be shown here.',
  fileInConsole: (name: string) => `**${name}** cannot be sent here. Download it from the conversation.`,

  approvalNeeded: 'Approval needed',
  askedBy: (name: string) => `For a run that ${name} started.`,
  reason: (reason: string) => `The agent's reason: ${reason}`,
  agreedSoFar: (names: string[]) => `Agreed so far: ${names.join(', ')}.`,
  expires: (at: string) => `It expires at ${at}.`,
  tooLongToApprove: 'It is too long to show here. Read it in Perdure, and approve it there.',
  outcome: (status: Exclude<ApprovalStatus, 'pending'>, names: string[]): string =>
    ({
      approved: `Approved by ${names.join(', ')}`,
      rejected: `Rejected by ${names.join(', ')}`,
      expired: 'Expired',
      withdrawn: 'No longer needed',
    })[status],
  approve: 'Approve',
  approveLasting: { call: 'Approve for this run', network: 'Approve for this sandbox' },
  reject: 'Reject',
  noLongerYours: 'This approval no longer waits for you.',
  howToAnswer: 'You can also answer with a message to me.',
  answered: (answer: string) => `Answered: ${answer}`,
  questionClosed: 'This question is closed.',
};

export type Words = typeof en;

const zh: Words = {
  stranger: (url) =>
    `我为 Perdure 工作区的成员服务。如果你是成员，请在“设置 > 渠道”中[获取绑定码](${url})，然后私聊发给我。`,
  codeSpent: (url) => `绑定码有误、已使用或已过期。请[重新获取](${url})。`,
  codeExposed: '其他人能看到这个绑定码，它已作废。请重新获取，并私聊发给我。',
  linked: (name, email) => `此账号已绑定到 ${name}（${email}）。`,
  unlinked: '此账号已解绑。',
  help: [
    '把任务发给我，可以附带文件。在群聊中请 @ 我，每个话题是一段对话。',
    '',
    '- `停止` 结束当前任务',
    '- `新对话` 开始一段新对话',
    '- `解绑` 解除此账号与 Perdure 的绑定',
  ].join('\n'),
  startedAfresh: '下一条消息将开始新对话。',
  sendAgain: '我刚从备份恢复，无法确定是否已处理你的消息。如果没有，请重新发送。',
  nothingToStop: '这里没有正在运行的任务。',
  notYours: '你无法执行此操作：你既未参与这段对话，也不是它的审批人。',
  fileUnread: (name, reason) => `无法获取 ${name}，任务未开始。${reason}`,
  seeAttached: '请看附件。',
  seeAbove: '请看上文。',

  open: '在 Perdure 中打开',
  stop: '停止',
  working: '处理中…',
  queued: '排队中…',
  retrying: '模型没有响应，正在重试…',
  sleeping: (until) => `等待至 ${until}`,
  paused: {
    workspace: '运维人员已暂停此工作区。暂停结束后我会继续。',
    restore: '此任务是从备份恢复的。请在 Perdure 中继续，或停止它。',
  },
  waitingForApproval: '等待审批',
  waitingForAnswer: '等待回答',
  waitingForAccount: (connector) => `请在 Perdure 中连接 ${connector} 以继续`,
  done: (steps) => (steps === 0 ? '已完成。' : `已完成，共 ${steps} 步。`),
  ended: '已结束。',
  stopped: '已停止。',
  failed: (reason) => `**任务失败。** ${reason}`,
  wholeAttached: '以上是开头部分，完整回复见附件。',
  onlyAttached: '回复无法在此显示，请见附件。',
  seeConsole: '有一项内容需要你处理，但无法在此显示。',
  fileInConsole: (name) => `**${name}** 无法发送到这里，请在对话中下载。`,

  approvalNeeded: '需要审批',
  askedBy: (name) => `来自 ${name} 发起的任务。`,
  reason: (reason) => `智能体的理由：${reason}`,
  agreedSoFar: (names) => `已同意：${names.join('、')}。`,
  expires: (at) => `将于 ${at} 过期。`,
  tooLongToApprove: '内容过长，无法在此完整显示。请在 Perdure 中查看并批准。',
  outcome: (status, names) =>
    ({
      approved: `${names.join('、')} 已批准`,
      rejected: `${names.join('、')} 已拒绝`,
      expired: '已过期',
      withdrawn: '已无需审批',
    })[status],
  approve: '批准',
  approveLasting: { call: '本次运行内都批准', network: '此沙箱内都批准' },
  reject: '拒绝',
  noLongerYours: '这项审批已不再需要你处理。',
  howToAnswer: '也可以直接发消息回答我。',
  answered: (answer) => `已回答：${answer}`,
  questionClosed: '此问题已关闭。',
};

/** All that the bot says itself, in Markdown. */
export const WORDS: Record<ChannelLanguage, Words> = { en, zh };
