import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** Each takes minutes. In a fresh clone vitest goes by size, and would leave one core idle behind them at the end. */
const SLOW_FOR_THEIR_SIZE = /(long-run|crashes|walk|chaos|installing|conformance)\.test\.ts$/;

export class SlowFirstSequencer extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const isSlow = ({ moduleId }: TestSpecification) => Number(SLOW_FOR_THEIR_SIZE.test(moduleId));
    return (await super.sort(files)).toSorted((one, other) => isSlow(other) - isSlow(one));
  }
}
