import { defineStrings } from '../app/strings.ts';

export const useStrings = defineStrings({
  en: {
    title: 'Web search',
    about: 'What the agent searches the web with. The provider sees each query. Searching arXiv needs no setting.',
    hints: {
      tavily: 'Works without a key, at a low rate that is shared with others.',
      brave: 'Needs a key for the Brave Search API.',
      searxng: 'Your own instance, with the json format turned on.',
    },
    addressHint: 'A private address also needs a network rule that allows it.',
    key: 'API key',
    keyKept: 'A key is stored. Leave this empty to keep it.',
    keyHint: 'It is stored encrypted, and never shown again.',
    removeKey: 'Remove the key',
    trial: 'Try it',
    trialAbout: 'Searches with the saved settings, under the network rules.',
    query: 'Query',
    search: 'Search',
    results: (count: number): string => (count === 1 ? '1 result' : `${count || 'No'} results`),
    sources: (count: number): string => (count === 1 ? '1 source' : `${count} sources`),
  },
  zh: {
    title: '网页搜索',
    about: '智能体用来搜索网页的服务。服务商会看到每次查询。搜索 arXiv 无需设置。',
    hints: {
      tavily: '没有密钥也能使用，但额度较低且与他人共用。',
      brave: '需要 Brave Search API 的密钥。',
      searxng: '自建实例，需开启 json 格式。',
    },
    addressHint: '内网地址还需要一条允许它的网络规则。',
    key: 'API 密钥',
    keyKept: '已保存密钥。留空则保持不变。',
    keyHint: '密钥加密保存，之后不再显示。',
    removeKey: '移除密钥',
    trial: '试一试',
    trialAbout: '使用已保存的设置，按网络规则进行搜索。',
    query: '查询',
    search: '搜索',
    results: (count: number): string => (count ? `${count} 条结果` : '没有结果'),
    sources: (count: number): string => `${count} 个来源`,
  },
});
