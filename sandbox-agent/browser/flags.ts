import { PROXY_PORT } from '../../contracts/sandbox-protocol-constants.ts';

/** A port that Chromium refuses by itself, for the services that have no switch. */
const NOWHERE = 'http://127.0.0.1:1';

const FEATURES_OFF = [
  'AimEnabled',
  'AutofillServerCommunication',
  'BackForwardCache',
  'HttpsUpgrades',
  'IsolateSandboxedIframes',
  'MediaRouter',
  'NetworkTimeServiceQuerying',
  'OptimizationHints',
  'PaintHolding',
  'SpareRendererForSitePerProcess',
  'Translate',
];

export const FLAGS = [
  '--headless',
  '--window-size=1280,800',
  '--hide-scrollbars',
  '--mute-audio',
  '--disable-gpu',
  // Chromium's own sandbox needs namespaces that ours denies. Ours is the boundary.
  '--no-sandbox',
  // Every frame is then in its page's process, where one outline can reach it.
  '--disable-site-isolation-trials',

  `--proxy-server=http://127.0.0.1:${PROXY_PORT}`,
  '--proxy-bypass-list=sandbox;0.0.0.0',
  '--disable-quic',

  '--disable-background-networking',
  '--disable-component-update',
  '--disable-component-extensions-with-background-pages',
  '--disable-default-apps',
  '--disable-domain-reliability',
  '--disable-extensions',
  '--disable-field-trial-config',
  '--disable-sync',
  '--disable-breakpad',
  '--no-pings',
  `--disable-features=${FEATURES_OFF.join(',')}`,
  `--gaia-url=${NOWHERE}`,
  `--gcm-checkin-url=${NOWHERE}`,
  `--component-updater=url-source=${NOWHERE}`,

  '--no-first-run',
  '--no-default-browser-check',
  '--password-store=basic',
  '--disable-popup-blocking',
  '--disable-hang-monitor',
  '--disable-backgrounding-occluded-windows',
  '--enable-aggressive-domstorage-flushing',
  '--disk-cache-size=100000000',
];
