export type Child = Node | string | null;

/**
 * Create an element. Strings become text nodes, so no input is ever parsed as HTML.
 */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  if (className) {
    node.className = className;
  }
  node.append(...children.filter(child => child !== null));
  return node;
}

/**
 * Create an element that holds `text`, or nothing when there is none.
 */
export function optional(
  tag: keyof HTMLElementTagNameMap,
  className: string,
  text: string
): HTMLElement | null {
  return text ? element(tag, className, text) : null;
}

export function button(
  label: string,
  onClick: () => unknown,
  className = 'evo-Button'
): HTMLButtonElement {
  const node = element('button', className, label);
  node.type = 'button';
  node.addEventListener('click', () => void onClick());
  return node;
}

/**
 * Text in which commands stand in backticks.
 */
export function withCode(text: string): Child[] {
  return text
    .split('`')
    .map((piece, at) => (at % 2 ? element('code', '', piece) : piece));
}

/**
 * The value of a theme variable, for a drawing that cannot use the variable.
 */
export function themed(name: string): string {
  return getComputedStyle(document.body)
    .getPropertyValue(`--jp-${name}`)
    .trim();
}
