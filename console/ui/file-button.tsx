import { Upload } from 'lucide-react';
import { useRef, type ReactNode } from 'react';
import { Button, type Look } from './button.tsx';
import { FilePicker } from './field.tsx';

interface FileButtonProps extends Look {
  label: string;
  accept?: string;
  multiple?: boolean;
  busy: boolean;
  onChoose: (files: File[]) => void;
}

export function FileButton({ label, accept, multiple, onChoose, ...button }: FileButtonProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button {...button} icon={Upload} onClick={() => input.current?.click()}>
        {label}
      </Button>
      <FilePicker ref={input} accept={accept} multiple={multiple} onChoose={onChoose} />
    </>
  );
}
