import { defaultKeymap, history, historyKeymap, indentWithTab } from '@codemirror/commands';
import { EditorState } from '@codemirror/state';
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from '@codemirror/view';
import { useEffect, useEffectEvent, useRef, useState, type ReactNode } from 'react';

const THEME = EditorView.theme({
  '&': { height: '100%', fontSize: '0.8125rem' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { fontFamily: 'var(--font-mono)', lineHeight: '1.375rem', fontVariantLigatures: 'none' },
  '.cm-content': { paddingBlock: '0.75rem', caretColor: 'var(--color-ink)' },
  '.cm-gutters': {
    background: 'var(--color-canvas)',
    color: 'var(--color-faint)',
    border: 'none',
    paddingInline: '0.5rem',
  },
});

interface CodeInputProps {
  label: string;
  /** Read once. Change the key to load another text. */
  initial: string;
  onChange: (text: string) => void;
}

export function CodeInput({ label, initial, onChange }: CodeInputProps): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  const changed = useEffectEvent(onChange);
  const [first] = useState({ label, text: initial });

  useEffect(() => {
    // Each line keeps its ending. In a file that mixes them, a carriage return shows as a character.
    const lineEnd = first.text.includes('\r\n') && !/(?<!\r)\n/.test(first.text) ? '\r\n' : '\n';
    const view = new EditorView({
      parent: holder.current ?? undefined,
      doc: first.text,
      extensions: [
        EditorState.lineSeparator.of(lineEnd),
        EditorView.clipboardInputFilter.of((text) => text.replaceAll(/\r?\n/g, lineEnd)),
        EditorView.contentAttributes.of({ 'aria-label': first.label, tabindex: '0' }),
        EditorView.updateListener.of(({ docChanged, state }) => docChanged && changed(state.sliceDoc())),
        keymap.of([...defaultKeymap, ...historyKeymap, indentWithTab]),
        history(),
        lineNumbers(),
        highlightSpecialChars(),
        THEME,
      ],
    });
    view.focus();
    return () => view.destroy();
  }, [first]);

  return <div ref={holder} className="min-h-0 flex-1 overflow-hidden" />;
}
