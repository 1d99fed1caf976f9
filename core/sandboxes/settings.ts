import type { SandboxSettings } from '../../contracts/sandboxes.ts';
import type { SandboxLimits } from './backends/backend.ts';

const SCRATCH_MB = 10_000;

export function limitsOf({ memoryMb, cpus, processes, diskMb, quotaMb }: SandboxSettings): SandboxLimits {
  return { memoryMb, cpus, processes, diskMb: diskMb ?? quotaMb + SCRATCH_MB };
}
