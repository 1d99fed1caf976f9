import type { Brand } from '../../client/index.ts';

/** As skills/_shared/themes.py has them. */
export const THEMES: Record<Brand['theme'], { colors: string[]; headingFont: string; bodyFont: string }> = {
  harbor: { colors: ['#17406D', '#E0912F', '#2F8F9D', '#8FB3D9'], headingFont: 'Calibri', bodyFont: 'Calibri' },
  ledger: { colors: ['#1F5245', '#B9803A', '#7FA99B', '#8A3B46'], headingFont: 'Cambria', bodyFont: 'Calibri' },
  signal: { colors: ['#C8372D', '#2B3440', '#E8A13A', '#3D7EA6'], headingFont: 'Arial', bodyFont: 'Arial' },
};
