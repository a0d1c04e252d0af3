import { type Child, element, optional, withCode } from '../dom';
import { drawEntry } from '../folds';
import type { IEntry } from '../model';

const isOpen = new Map<string, boolean>();

/**
 * A section that folds, and stays as the reader left it when it is drawn again.
 */
export function section(
  title: string,
  aside: string,
  children: Child[],
  open = true
): HTMLElement {
  const node = element(
    'details',
    'evo-Section',
    element(
      'summary',
      '',
      element('span', 'evo-Section-title', title),
      optional('span', 'evo-Section-aside', aside)
    ),
    element('div', 'evo-Section-body', ...children)
  );
  node.dataset.section = title;
  node.open = isOpen.get(title) ?? open;
  node.addEventListener('toggle', () => isOpen.set(title, node.open));
  return node;
}

export function entries(list: IEntry[]): HTMLElement[] {
  return list.map(drawEntry);
}

/**
 * An entry whose facts unfold, but for the one labelled `inSight`.
 */
export function folded(entry: IEntry, inSight = ''): HTMLElement {
  const shown = entry.facts.filter(fact => fact.label === inSight);
  const rest = entry.facts.filter(fact => !shown.includes(fact));
  const summary = drawEntry({
    ...entry,
    facts: shown.map(fact => ({ ...fact, label: '' }))
  });
  return rest.length
    ? element(
        'details',
        'evo-Folded',
        element('summary', '', summary),
        drawEntry({ ...entry, title: '', facts: rest })
      )
    : summary;
}

export function placeholder(title: string, advice: string): HTMLElement {
  return element(
    'div',
    'evo-Placeholder',
    element('h3', '', title),
    element('p', '', ...withCode(advice))
  );
}

export function note(text: string): HTMLElement | null {
  return text ? element('div', 'evo-Note', ...withCode(text)) : null;
}

export function banner(
  text: string,
  action: Child,
  warning = true
): HTMLElement {
  return element(
    'div',
    warning ? 'evo-Banner evo-mod-warning' : 'evo-Banner',
    element('span', '', text),
    action
  );
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

/** A fraction from a saved notebook, as a CSS length. */
export function percent(fraction: number): string {
  return `${Math.min(Math.max(fraction, 0), 1) * 100}%`;
}
