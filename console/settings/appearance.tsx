import type { ReactNode } from 'react';
import { usePreferences } from '../app/preferences.tsx';
import { defineStrings } from '../app/strings.ts';
import { Field, Section, Select } from '../ui/index.ts';

const useStrings = defineStrings({
  en: {
    title: 'Appearance',
    description: 'These choices are kept in this browser.',
    theme: 'Theme',
    themes: { system: 'Same as the system', light: 'Light', dark: 'Dark' },
    language: 'Language',
  },
  zh: {
    title: '外观',
    description: '这些选项只保存在当前浏览器中。',
    theme: '主题',
    themes: { system: '跟随系统', light: '浅色', dark: '深色' },
    language: '语言',
  },
});

export default function Appearance(): ReactNode {
  const t = useStrings();
  const { theme, setTheme, language, setLanguage } = usePreferences();
  return (
    <Section title={t.title} description={t.description}>
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label={t.theme}>
          <Select value={theme} onChoose={setTheme} options={t.themes} />
        </Field>
        <Field label={t.language}>
          <Select value={language} onChoose={setLanguage} options={{ en: 'English', zh: '简体中文' }} />
        </Field>
      </div>
    </Section>
  );
}
