import { FitAddon } from '@xterm/addon-fit';
import { Terminal } from '@xterm/xterm';
import '@xterm/xterm/css/xterm.css';
import { use, useEffect, useEffectEvent, useRef, useState, type ReactNode } from 'react';
import type { AttachedTerminal } from '../../client/index.ts';
import { client, codeOf } from '../app/client.ts';
import { usePreferences } from '../app/preferences.tsx';
import { Button, Notice } from '../ui/index.ts';
import { DARK, LIGHT } from './palette.ts';
import { useStrings } from './strings.ts';

const FONT = { fontFamily: "'JetBrains Mono Variable', ui-monospace, monospace", fontSize: 12.5, lineHeight: 1.15 };
/** xterm.js measures its cells once, so the font must be there by then. */
const fontLoaded = document.fonts.load(`${FONT.fontSize}px ${FONT.fontFamily}`).catch(() => []);

export default function Screen({ id, onEnd }: { id: string; onEnd: () => void }): ReactNode {
  use(fontLoaded);
  const t = useStrings();
  const theme = usePreferences().dark ? DARK : LIGHT;
  const holder = useRef<HTMLDivElement>(null);
  const screen = useRef<Terminal>(null);
  const [attempt, setAttempt] = useState(0);
  const [trouble, setTrouble] = useState<Error | 'reconnecting'>();
  const ended = useEffectEvent(onEnd);

  useEffect(() => {
    if (!holder.current) return undefined;
    const { terminal, shell, dispose } = mount(holder.current, id, (connected) =>
      setTrouble(connected ? undefined : 'reconnecting'),
    );
    screen.current = terminal;
    shell.ended.then((exitCode) => exitCode !== undefined && ended(), setTrouble);
    return dispose;
  }, [id, attempt]);
  useEffect(() => {
    if (screen.current) screen.current.options.theme = theme;
  }, [theme, attempt]);

  const isGone = codeOf(trouble) === 'not_found';
  const wayOut = (
    <Button size="sm" onClick={() => (isGone ? onEnd() : setAttempt(attempt + 1))}>
      {isGone ? t.close : t.tryAgain}
    </Button>
  );
  return (
    <>
      {trouble === 'reconnecting' && <Notice className="m-3 mb-0">{t.reconnecting}</Notice>}
      {trouble instanceof Error && (
        <Notice tone={isGone ? 'neutral' : 'danger'} action={wayOut} className="m-3 mb-0">
          {isGone ? t.terminalGone : trouble.message}
        </Notice>
      )}
      <div className="relative my-2 ms-3 min-h-0 flex-1">
        <div
          ref={holder}
          role="group"
          aria-label={t.terminal}
          tabIndex={-1}
          className="absolute inset-0 overflow-hidden outline-none [font-variant-ligatures:none] [&_.xterm-viewport]:bg-transparent!"
        />
      </div>
    </>
  );
}

function mount(
  holder: HTMLElement,
  id: string,
  onConnection: (connected: boolean) => void,
): { terminal: Terminal; shell: AttachedTerminal; dispose: () => void } {
  const terminal = new Terminal({ ...FONT, scrollback: 5000, minimumContrastRatio: 4.5 });
  const fit = new FitAddon();
  terminal.loadAddon(fit);
  terminal.open(holder);
  terminal.attachCustomKeyEventHandler((event) => {
    // Tab belongs to the shell, so the keyboard needs another way out.
    const leaves = event.key === 'Escape' && event.shiftKey;
    if (leaves) holder.closest('aside')?.querySelector<HTMLElement>('[aria-pressed=true]')?.focus();
    const copies = event.ctrlKey && event.key === 'c' && terminal.hasSelection();
    return !leaves && !copies;
  });

  let replaying = 0;
  const shell = client.terminals.attach(id, {
    onConnection,
    async onOutput(output, replayed) {
      if (replayed) replaying++;
      await new Promise<void>((resolve) => terminal.write(output, resolve));
      if (replayed) replaying--;
    },
  });
  // While old output is drawn, an escape sequence is the screen's answer to a query that nobody waits on any more.
  terminal.onData((keys) => (replaying > 0 && keys.startsWith('\u001B') ? undefined : shell.write(keys)));
  terminal.onBinary((keys) => shell.write(Uint8Array.from(keys, (key) => key.charCodeAt(0))));

  const sizes = new ResizeObserver(() => {
    if (holder.clientWidth === 0) return;
    fit.fit();
    shell.resize({ columns: terminal.cols, rows: terminal.rows });
  });
  sizes.observe(holder);
  terminal.focus();
  return {
    terminal,
    shell,
    dispose() {
      sizes.disconnect();
      shell.detach();
      // It measures itself once more just after opening, and throws if it is gone by then.
      terminal.element?.remove();
      setTimeout(() => terminal.dispose(), 100);
    },
  };
}
