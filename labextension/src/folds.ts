import { element, optional } from './dom';
import type { IEntry, IFact, IFold } from './model';

/** Facts that hold one item to a line. */
const LISTS = ['Constraints', 'Evidence', 'Related', 'Joins'];

/**
 * Draw one row of toggles, and beneath it the fold that is open.
 */
export function drawFolds(folds: IFold[], usage: string): HTMLElement {
  const body = element('div', 'evo-Folds-body');
  body.hidden = true;

  const toggles = folds.map(fold => {
    const toggle = element('button', 'evo-Folds-toggle', fold.title);
    toggle.type = 'button';
    toggle.ariaExpanded = 'false';
    toggle.addEventListener('click', () => {
      const opening = toggle.ariaExpanded === 'false';
      for (const other of toggles) {
        other.ariaExpanded = String(opening && other === toggle);
      }
      body.hidden = !opening;
      body.replaceChildren(...fold.entries.map(drawEntry));
    });
    return toggle;
  });

  const bar = element(
    'div',
    'evo-Folds-bar',
    ...toggles,
    optional('span', 'evo-Folds-usage', usage)
  );
  return element('div', 'evo-Folds', bar, body);
}

export function drawEntry(entry: IEntry): HTMLElement {
  const heading = element(
    'div',
    'evo-Entry-heading',
    element('span', 'evo-Entry-title', entry.title),
    optional('span', 'evo-Entry-aside', entry.aside)
  );
  return element(
    'div',
    entry.failed ? 'evo-Entry evo-mod-failed' : 'evo-Entry',
    entry.title ? heading : null,
    ...entry.facts.map(drawFact)
  );
}

function drawFact({ label, text, style }: IFact): HTMLElement {
  const tag = style === 'block' ? 'pre' : style === 'code' ? 'code' : 'span';
  const lines = LISTS.includes(label) ? text.split('\n') : [text];
  return element(
    'div',
    'evo-Fact',
    optional('span', 'evo-Fact-label', label),
    lines.length > 1
      ? element(
          'ul',
          'evo-Fact-text',
          ...lines.map(line => element('li', '', line))
        )
      : element(tag, 'evo-Fact-text', text)
  );
}
