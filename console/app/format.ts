import { useMemo } from 'react';
import { usePreferences } from './preferences.tsx';

type Format = ReturnType<typeof createFormat>;

const SPANS = [
  ['year', 31_536_000],
  ['month', 2_592_000],
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;
const BYTE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];

export function useFormat(): Format {
  const { locale } = usePreferences();
  return useMemo(() => createFormat(locale), [locale]);
}

function createFormat(locale: string) {
  const unit = (value: number, name: string): string =>
    value.toLocaleString(locale, { style: 'unit', unit: name, unitDisplay: 'narrow', maximumFractionDigits: 1 });
  return {
    dateTime: (iso: string) => new Date(iso).toLocaleString(locale, { dateStyle: 'medium', timeStyle: 'short' }),
    number: (value: number) => value.toLocaleString(locale),
    /** "5 minutes ago" or "in 3 days". */
    relative(iso: string) {
      const seconds = (Date.parse(iso) - Date.now()) / 1000;
      const [name, length] = SPANS.find(([, span]) => Math.abs(seconds) >= span) ?? ['second', Infinity];
      return new Intl.RelativeTimeFormat(locale, { numeric: 'auto' }).format(Math.round(seconds / length), name);
    },
    duration(ms: number) {
      const seconds = Math.round(ms / 1000);
      if (ms < 1000) return unit(Math.round(Math.max(ms, 0)), 'millisecond');
      if (seconds < 60) return unit(seconds < 10 ? ms / 1000 : seconds, 'second');
      if (seconds < 3600) return `${unit(Math.floor(seconds / 60), 'minute')} ${unit(seconds % 60, 'second')}`;
      return `${unit(Math.floor(seconds / 3600), 'hour')} ${unit(Math.floor(seconds / 60) % 60, 'minute')}`;
    },
    bytes(bytes: number) {
      const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), BYTE_UNITS.length - 1);
      return `${(bytes / 1000 ** power).toLocaleString(locale, { maximumFractionDigits: 1 })} ${BYTE_UNITS[power]}`;
    },
  };
}
