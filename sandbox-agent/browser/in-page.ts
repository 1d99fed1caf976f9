// Functions that run in the page, with an element or a text node as `this`. Each returns what stands in the way, if any.

export const FIND_OBSTACLE = `function () {
  const element = this.nodeType === Node.TEXT_NODE ? this.parentElement : this;
  if (!this.isConnected) return 'It is no longer on the page.';
  if (element.closest(':disabled:not(fieldset), [aria-disabled=true]')) return 'It is disabled.';
  const range = new Range();
  range.selectNode(this);
  const box = [...(this === element ? this : range).getClientRects()].find(({ width, height }) => width * height > 0);
  if (!box) return 'It is not visible.';
  const hit = element.getRootNode().elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
  if (!hit || element.contains(hit) || hit.contains(element) || hit.closest('label')?.control === element) return;
  return 'It is covered by ' + hit.localName + ' "' + hit.textContent.trim().slice(0, 80) + '". Deal with that first.';
}`;

/** A checkbox is often hidden, and styled through its label. */
export const FIND_CLICKABLE = `function () {
  const { width = 9, height = 9 } = this.getBoundingClientRect?.() ?? {};
  return (width * height <= 1 && this.labels?.[0]) || this;
}`;

export const READY_FOR_KEYS = 'ready';

/** Sets what has no caret by itself. In anything else it selects all, for the keys that follow. */
export const BEGIN_TYPING = `function (text) {
  if (!this.isConnected) return 'It is no longer on the page.';
  if (this.disabled || this.readOnly) return 'It is disabled or read-only.';
  const set = (value) => {
    // Through the prototype, past the setter by which a framework ignores its own changes.
    Object.getOwnPropertyDescriptor(Object.getPrototypeOf(this), 'value').set.call(this, value);
    for (const type of ['input', 'change']) this.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  };
  if (this.localName === 'select') {
    const is = (word) => word.trim().toLowerCase() === text.trim().toLowerCase();
    const option = [...this.options].find(({ label }) => is(label)) ?? [...this.options].find(({ value }) => is(value));
    return option && !option.disabled ? set(option.value) : 'It has no such option.';
  }
  const type = this.localName === 'input' ? this.type : '';
  const examples = { date: '2030-01-31', time: '09:30', 'datetime-local': '2030-01-31T09:30', month: '2030-01',
    week: '2030-W05', color: '#00ff00', range: '5' };
  if (examples[type]) {
    set(text);
    return this.value === text ? undefined : 'It does not take that. Write it like ' + examples[type] + '.';
  }
  const takesText = /^(text|search|email|password|tel|url|number)$/.test(type) || this.localName === 'textarea';
  if (!takesText && !this.isContentEditable) return 'It takes no text. Click it, or use upload for a file.';
  this.focus();
  if (takesText) this.select();
  else this.ownerDocument.getSelection().selectAllChildren(this);
  return this.getRootNode().activeElement?.contains(this) ? '${READY_FOR_KEYS}' : 'It cannot get the focus.';
}`;
