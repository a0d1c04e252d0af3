import type { Charts } from './charts/chart';
import { element, optional } from './dom';
import { drawFolds } from './folds';
import type { IAnswerView, IBullets, ISpan } from './model';
import { drawSignal } from './signals';
import { drawTable } from './table';

export function drawAnswer(view: IAnswerView, charts: Charts): HTMLElement {
  const node = element(
    'div',
    'evo-Answer',
    optional('div', 'evo-Answer-badge', view.badge),
    optional('div', 'evo-Answer-sentence', view.sentence),
    optional('div', 'evo-Answer-reason', view.reason),
    optional('div', 'evo-Answer-reading', view.reading),
    element(
      'div',
      'evo-Result',
      view.chart && charts.reserve(view.chart),
      view.table && drawTable(view.table)
    ),
    ...view.notes.map(note =>
      element('div', 'evo-Answer-note', ...note.map(drawSpan))
    ),
    ...view.signals.map(drawSignal),
    ...(view.findings ?? []).map(finding =>
      element('div', 'evo-Finding', drawAnswer(finding, charts))
    ),
    ...view.advice.map(drawBullets),
    drawFolds(view.folds, view.usage)
  );
  node.dataset.status = view.status;
  return node;
}

function drawBullets({ title, items }: IBullets): HTMLElement {
  return element(
    'div',
    'evo-Advice',
    element('div', 'evo-Advice-title', title),
    element(
      'ul',
      '',
      ...items.map(item => element('li', '', ...item.map(drawSpan)))
    )
  );
}

function drawSpan({ text, code }: ISpan): HTMLElement {
  return element(code ? 'code' : 'span', '', text);
}
