import { element, optional } from './dom';
import type { ISignal } from './model';
import { drawTable } from './table';

export function drawSignal(signal: ISignal): HTMLElement {
  const node = element(
    'div',
    signal.tone === 'warning' ? 'evo-Signal evo-mod-warning' : 'evo-Signal',
    element('div', 'evo-Signal-title', signal.title),
    optional('div', 'evo-Signal-text', signal.text),
    signal.table && drawTable(signal.table)
  );
  node.role = 'note';
  node.dataset.signal = signal.id;
  return node;
}
