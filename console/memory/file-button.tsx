import { Upload } from 'lucide-react';
import { useRef, type ReactNode } from 'react';
import { Button, FilePicker } from '../ui/index.ts';

interface FileButtonProps {
  label: string;
  accept?: string;
  multiple?: boolean;
  busy: boolean;
  onChoose: (files: File[]) => void;
}

export function FileButton({ label, busy, onChoose, ...limits }: FileButtonProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button icon={Upload} busy={busy} onClick={() => input.current?.click()}>
        {label}
      </Button>
      <FilePicker {...limits} ref={input} onChoose={onChoose} />
    </>
  );
}
