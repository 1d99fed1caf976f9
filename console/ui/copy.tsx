import { Check, Copy } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { useCommonStrings } from '../app/strings.ts';
import { Button, IconButton } from './button.tsx';
import { Dialog, type DialogProps } from './dialog.tsx';
import { Input } from './field.tsx';

const CONFIRMATION_MS = 1500;

export function CopyButton({ text, label }: { text: string; label?: string }): ReactNode {
  const common = useCommonStrings();
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    const timer = copied ? setTimeout(() => setCopied(false), CONFIRMATION_MS) : undefined;
    return () => clearTimeout(timer);
  }, [copied]);
  return (
    <IconButton
      size="sm"
      icon={copied ? Check : Copy}
      label={copied ? common.copied : (label ?? common.copy)}
      onClick={() => void copyText(text).then(setCopied)}
    />
  );
}

/** A link or a key to take elsewhere. */
export function CopyField({ label, value }: { label: string; value: string }): ReactNode {
  return (
    <div className="flex items-center gap-1.5">
      <Input
        readOnly
        aria-label={label}
        value={value}
        onFocus={(e) => e.target.select()}
        className="font-mono text-xs"
      />
      <CopyButton text={value} />
    </div>
  );
}

/** A secret or a link that is shown only once. */
export function CopyDialog({ value, children, ...dialog }: DialogProps & { value: string }): ReactNode {
  const common = useCommonStrings();
  return (
    <Dialog {...dialog}>
      <CopyField label={dialog.title} value={value} />
      {children}
      <Button variant="primary" className="justify-self-end" onClick={dialog.onClose}>
        {common.done}
      </Button>
    </Dialog>
  );
}

async function copyText(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // Pages served over plain HTTP have no clipboard API.
    const fill = (event: ClipboardEvent): void => {
      event.clipboardData?.setData('text/plain', text);
      event.preventDefault();
    };
    document.addEventListener('copy', fill, { once: true });
    return document.execCommand('copy');
  }
}
