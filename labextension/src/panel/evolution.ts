import { confirm } from '../actions/dialogs';
import { notifying } from '../actions/report';
import { button, type Child, element } from '../dom';
import { codeCell, sourceOf } from '../notebook/cells';
import type { NotebookLink } from '../notebook/link';
import type { IEvolutionView, IPatchRow } from '../workspace';
import { banner, folded, note, section } from './parts';

const EVOLVE = '%evo evolve';

export function drawEvolution(
  view: IEvolutionView,
  link: NotebookLink
): Child[] {
  const start = button('Evolve', () => notifying(() => evolve(view, link)));
  const patches = (title: string, rows: IPatchRow[], open: boolean) =>
    rows.length
      ? section(
          title,
          String(rows.length),
          rows.map(row => drawPatch(row, link)),
          open
        )
      : null;
  return [
    banner(view.material, start, false),
    view.drift.length
      ? section('Drift', String(view.drift.length), view.drift.map(note))
      : null,
    patches('Waiting for you', view.waiting, true),
    patches('Accepted patches', view.accepted, false),
    patches('Rejected patches', view.rejected, false)
  ];
}

function drawPatch(row: IPatchRow, link: NotebookLink): HTMLElement {
  const buttons = row.actions.map(action =>
    button(action === 'accept' ? 'Accept' : 'Reject', () =>
      notifying(() => link.change(action, { patch: row.label }))
    )
  );
  return element(
    'div',
    'evo-Patch',
    folded(row.entry, 'Gate'),
    element('div', 'evo-Patch-buttons', ...buttons)
  );
}

/**
 * It runs in a cell, where it shows its progress and its report, and can be stopped.
 */
async function evolve(view: IEvolutionView, link: NotebookLink): Promise<void> {
  if (view.cost && !(await confirm('Evolve?', view.cost, 'Evolve'))) {
    return;
  }
  const notebook = link.panel.content;
  let at = notebook.widgets.findIndex(
    cell => sourceOf(cell.model).trim() === EVOLVE
  );
  if (at < 0) {
    at = notebook.activeCellIndex + 1;
    notebook.model?.sharedModel.insertCell(at, codeCell(EVOLVE));
  }
  notebook.activeCellIndex = at;
  if (notebook.activeCell) {
    await link.rerun(notebook.activeCell);
  }
}
