import type { Cell } from '@jupyterlab/cells';

import type { IAnswerView } from '../model';
import { codeCell } from '../notebook/cells';
import type { NotebookLink } from '../notebook/link';
import { fillIn } from './dialogs';

export interface IAnswerAction {
  command: string;
  label: string;
  /** Its name in the palette, and its button's tooltip. */
  caption: string;
  suits: (view: IAnswerView) => boolean;
  run: (link: NotebookLink, cell: Cell) => Promise<string | void>;
}

/** Python's result is not the query's, so the query alone must not be taught as the answer. */
const isOfSql = (view: IAnswerView) =>
  !view.python && view.folds.some(fold => fold.id === 'sql');

export const ANSWER_ACTIONS: IAnswerAction[] = [
  {
    command: 'evo:mark-right',
    label: 'Right',
    caption: 'Mark Answer as Right',
    suits: view => view.status !== 'ambiguous' && !view.python,
    run: (link, cell) => link.change('right', { cell: cell.model.id })
  },
  {
    command: 'evo:mark-wrong',
    label: 'Wrong',
    caption: 'Mark Answer as Wrong',
    suits: view => view.status !== 'ambiguous',
    run: (link, cell) => link.change('wrong', { cell: cell.model.id })
  },
  {
    command: 'evo:correct-sql',
    label: 'Correct this SQL',
    caption: "Correct Answer's SQL…",
    suits: isOfSql,
    run: correct
  },
  {
    command: 'evo:insert-as-code',
    label: 'Insert as code',
    caption: 'Insert Answer as Code',
    suits: view => view.status === 'answered' && isOfSql(view),
    run: insertAsCode
  }
];

export async function settle(
  link: NotebookLink,
  cell: Cell,
  option: string
): Promise<void> {
  await link.change('settle', { cell: cell.model.id, option });
  await link.rerun(cell);
}

async function correct(link: NotebookLink, cell: Cell): Promise<void> {
  const id = cell.model.id;
  const taught = await fillIn({
    title: 'Correct this SQL',
    accept: 'Teach',
    fields: {
      sql: {
        label: 'SQL',
        value: (await link.request('sql', { cell: id })) ?? '',
        hint: 'It goes into the answer key, and answers this question from now on.',
        rows: 12
      }
    },
    submit: ({ sql }) => link.change('correct', { cell: id, sql })
  });
  if (taught) {
    await link.rerun(cell);
  }
}

async function insertAsCode(link: NotebookLink, cell: Cell): Promise<void> {
  const source = await link.request('code', { cell: cell.model.id });
  const notebook = link.panel.content;
  const below = notebook.widgets.indexOf(cell) + 1;
  notebook.model?.sharedModel.insertCell(below, codeCell(source));
  notebook.activeCellIndex = below;
  notebook.activate();
}
