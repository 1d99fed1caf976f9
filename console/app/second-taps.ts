export const DOUBLE_TAP = { ms: 500, pixels: 24 };

let gesture = { x: Infinity, y: Infinity };

/** It stays the same object while the person does nothing but press again: on the same spot, or the same key. */
export function currentGesture(): object {
  return gesture;
}

export function watchGestures(): void {
  const begin = (x = Infinity, y = Infinity): void => void (gesture = { x, y });
  const isElsewhere = ({ x, y }: PointerEvent): boolean =>
    Math.hypot(x - gesture.x, y - gesture.y) >= DOUBLE_TAP.pixels;
  addEventListener('pointerdown', (event) => isElsewhere(event) && begin(event.x, event.y), true);
  addEventListener('keydown', ({ key }) => key !== 'Enter' && key !== ' ' && begin(), true);
  addEventListener('input', () => begin(), true);
  ignoreSecondTaps();
}

/**
 * The first half of a double tap may remove a row or open a dialog, and so put another button under the finger. The
 * second half does not press that one.
 */
function ignoreSecondTaps(): void {
  let first: { x: number; y: number; at: number; button: Element | null; name?: string } | undefined;
  function guard(event: PointerEvent): void {
    const { clientX: x, clientY: y, timeStamp: at, target, detail, pointerType } = event;
    if (detail === 0) return;
    const button = target instanceof Element ? target.closest('button') : null;
    // React may keep a button and give it to the next row.
    const name = button?.ariaLabel ?? button?.textContent;
    // The system counts a mouse's clicks by the person's own setting. Not every browser counts taps.
    const isRepeat =
      first &&
      (detail > 1 ||
        (pointerType === 'touch' &&
          at - first.at < DOUBLE_TAP.ms &&
          Math.hypot(x - first.x, y - first.y) < DOUBLE_TAP.pixels));
    if (isRepeat && button && (button !== first?.button || name !== first.name)) {
      event.preventDefault();
      event.stopPropagation();
    } else {
      first = { x, y, at, button, name };
    }
  }
  addEventListener('click', guard, { capture: true });
}
