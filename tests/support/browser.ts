import { join } from 'node:path';
import axe from 'axe-core';
import type { Browser, BrowserContext, BrowserContextOptions, Page } from 'playwright-core';
import { expect } from 'vitest';
import { findChromium, launchChromium, NO_CHROMIUM } from './chromium.ts';
import { testWithStack } from './stack.ts';

export type { Page };

export interface Visitor extends BrowserContextOptions {
  /** The API key that the page acts with: by default the owner's. With null, nobody is signed in. */
  token?: string | null;
}

export const DESKTOP = { width: 1360, height: 860 };
export const PHONE = { width: 390, height: 800 };

/**
 * A `test` with `page`, the owner's browser tab, and `openPage` for other people. Addresses are relative to the
 * installation. An uncaught error in any page fails the test.
 */
export function testWithBrowser(options?: Parameters<typeof testWithStack>[0]) {
  const test = testWithStack(options).extend<{
    $file: { browser: Browser };
    $test: { openPage: (visitor?: Visitor) => Promise<Page>; page: Page };
  }>({
    browser: [
      async ({}, use) => {
        const browser = await launchChromium();
        await use(browser);
        await browser.close();
      },
      { scope: 'file' },
    ],
    async openPage({ browser, stack }, use) {
      const contexts: BrowserContext[] = [];
      const errors: string[] = [];
      await use(async ({ token = stack.token, ...rest } = {}) => {
        const context = await browser.newContext({
          baseURL: stack.url,
          viewport: DESKTOP,
          locale: 'en-US',
          reducedMotion: 'reduce',
          extraHTTPHeaders: token ? { authorization: `Bearer ${token}` } : {},
          ...rest,
        });
        contexts.push(context);
        context.setDefaultTimeout(45_000);
        context.on('weberror', (error) => errors.push(error.error().stack ?? error.error().message));
        return context.newPage();
      });
      for (const context of contexts) await context.close();
      expect(errors).toEqual([]);
    },
    page: async ({ openPage }, use) => use(await openPage()),
  });
  test.beforeEach(({ skip }) => skip(!findChromium(), NO_CHROMIUM));
  return test;
}

/** What axe finds serious or critical, as one line each. */
export async function seriousViolations(page: Page): Promise<string[]> {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>(
    'axe.run({ iframes: false, resultTypes: ["violations"] })',
  );
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
}

/**
 * Checks the page as it stands in the light theme, the dark theme and at phone width: axe finds nothing serious, and
 * nothing is wider than the screen. With PERDURE_TEST_SCREENSHOTS set to a folder, it saves a picture of each there.
 */
export async function inspect(page: Page, name: string): Promise<void> {
  const folder = process.env.PERDURE_TEST_SCREENSHOTS;
  const viewport = page.viewportSize() ?? DESKTOP;
  for (const look of ['light', 'dark', 'phone'] as const) {
    await page.emulateMedia({ colorScheme: look === 'dark' ? 'dark' : 'light' });
    if (look === 'phone') await page.setViewportSize(PHONE);
    await page.evaluate('document.fonts.ready.then(() => new Promise(requestAnimationFrame))');
    const violations = await seriousViolations(page);
    if (folder) await page.screenshot({ path: join(folder, `${name}-${look}.png`) });
    expect(violations, `${name}, ${look}`).toEqual([]);
    expect(await page.evaluate('document.documentElement.scrollWidth <= innerWidth'), `${name} fits`).toBe(true);
  }
  await page.setViewportSize(viewport);
}
