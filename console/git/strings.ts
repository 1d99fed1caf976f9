import { defineStrings } from '../app/strings.ts';

export const PRODUCTS = { github: 'GitHub', gitlab: 'GitLab', gitea: 'Gitea / Forgejo' };

export const useStrings = defineStrings({
  en: {
    title: 'Git',
    about:
      'The agent clones, commits and opens pull requests as you, in your direct conversations. It never sees your token, and by default it asks before it pushes.',
    none: 'No git host is connected',
    noneAbout: 'Connect GitHub, GitLab, Gitea or Forgejo with a personal access token.',
    connect: 'Connect a host',
    submit: 'Connect',
    renew: (host: string) => `Replace the token for ${host}`,
    check: (host: string) => `Check ${host}`,
    works: 'The host takes the token.',
    disconnect: 'Disconnect',
    disconnectHost: (host: string) => `Disconnect ${host}`,
    disconnectWarning: 'The token is deleted here. It stays valid at the host until you revoke it.',
    addressHint: 'Change it for a server of your own.',
    token: 'Token',
    rights: {
      github: 'It needs the scope repo or, if it is fine-grained, write access to contents and pull requests.',
      gitlab: 'It needs the scope api.',
      gitea: 'It needs the scopes read:user and write:repository.',
    },
    authorName: 'Name on commits',
    authorEmail: 'Email on commits',
    fromAccount: 'From the account',
  },
  zh: {
    title: 'Git',
    about: '在你的私聊中，智能体以你的身份克隆、提交并发起合并请求。它看不到你的令牌，推送前默认会先征求同意。',
    none: '还没有连接代码托管平台',
    noneAbout: '用个人访问令牌连接 GitHub、GitLab、Gitea 或 Forgejo。',
    connect: '连接平台',
    submit: '连接',
    renew: (host: string) => `更换 ${host} 的令牌`,
    check: (host: string) => `检查 ${host}`,
    works: '令牌有效。',
    disconnect: '断开',
    disconnectHost: (host: string) => `断开 ${host}`,
    disconnectWarning: '令牌会从这里删除，但在你到平台上撤销之前仍然有效。',
    addressHint: '自建服务器请改成它的地址。',
    token: '令牌',
    rights: {
      github: '需要 repo 权限；细粒度令牌需要 contents 和 pull requests 的写权限。',
      gitlab: '需要 api 权限。',
      gitea: '需要 read:user 和 write:repository 权限。',
    },
    authorName: '提交者姓名',
    authorEmail: '提交者邮箱',
    fromAccount: '取自该账号',
  },
});
