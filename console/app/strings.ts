import { usePreferences, type Language } from './preferences.tsx';

export type Translated = Record<Language, string>;

const COMMON = {
  en: {
    cancel: 'Cancel',
    close: 'Close',
    save: 'Save',
    saved: 'Saved',
    delete: 'Delete',
    remove: 'Remove',
    revoke: 'Revoke',
    address: 'Address',
    model: 'Model',
    role: 'Role',
    withdraw: 'Withdraw',
    done: 'Done',
    name: 'Name',
    create: 'Create',
    command: 'Command',
    edit: 'Edit',
    unknown: 'Unknown',
    conversation: 'Conversation',
    copy: 'Copy',
    copied: 'Copied',
    download: 'Download',
    loading: 'Loading',
    showMore: 'Show more',
    tryAgain: 'Try again',
    failed: 'This could not be loaded',
    more: 'More actions',
    onlyStart: 'Only the start is shown.',
  },
  zh: {
    cancel: '取消',
    close: '关闭',
    save: '保存',
    saved: '已保存',
    delete: '删除',
    remove: '移除',
    revoke: '撤销',
    address: '地址',
    model: '模型',
    role: '角色',
    withdraw: '撤回',
    done: '完成',
    name: '名称',
    create: '创建',
    command: '命令',
    edit: '编辑',
    unknown: '未知',
    conversation: '对话',
    copy: '复制',
    copied: '已复制',
    download: '下载',
    loading: '加载中',
    showMore: '显示更多',
    tryAgain: '重试',
    failed: '加载失败',
    more: '更多操作',
    onlyStart: '仅显示开头部分。',
  },
};

/**
 * A hook for one feature's strings, and the common ones that it does not replace. The English ones fix the shape, so a
 * missing translation is a type error.
 */
export function defineStrings<Own>(own: { en: Own; zh: NoInfer<Own> }): () => Omit<typeof COMMON.en, keyof Own> & Own {
  const strings = { en: { ...COMMON.en, ...own.en }, zh: { ...COMMON.zh, ...own.zh } };
  return function useStrings() {
    return strings[usePreferences().language];
  };
}

export const useCommonStrings = defineStrings({ en: {}, zh: {} });

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString('en')} ${count === 1 ? one : many}`;
}
