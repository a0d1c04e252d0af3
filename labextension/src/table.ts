import { element, optional } from './dom';
import type { IColumn, ITable } from './model';

export function drawTable({ columns, rows, caption }: ITable): HTMLElement {
  const head = columns.map(column => drawCell('th', column.name, column));
  const body = rows.map(row =>
    element(
      'tr',
      '',
      ...columns.map((column, at) => drawCell('td', row[at] ?? null, column))
    )
  );
  const table = element(
    'table',
    '',
    element('thead', '', element('tr', '', ...head)),
    element('tbody', '', ...body)
  );
  return element(
    'div',
    'evo-Table',
    element('div', 'evo-Table-scroller', table),
    optional('div', 'evo-Table-caption', caption)
  );
}

function drawCell(
  tag: 'th' | 'td',
  value: string | null,
  column: IColumn
): HTMLElement {
  return element(
    tag,
    column.numeric ? 'evo-mod-numeric' : column.prose ? 'evo-mod-prose' : '',
    value ?? element('span', 'evo-Table-missing', 'missing')
  );
}
