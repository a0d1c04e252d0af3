import type { Cell } from '@jupyterlab/cells';
import type { Notebook } from '@jupyterlab/notebook';

import { answerOf, codeCell, sourceOf } from './cells';

// As `evo_jupyter/python_cell.py` writes them.
const GUARDED = /^%%evo_python\s[^\n]*\n# Written by a model \((\w+)\) for: /;
const MARK = 'evo_python';

/**
 * Put the Python that an answer offers beneath its cell, unless the notebook has it already.
 */
export function placePython(notebook: Notebook, cell: Cell): void {
  const offered = answerOf(cell.model)?.python ?? '';
  // An output may come from any code, and must not add a cell that Run All would run.
  const mark = GUARDED.exec(offered)?.[1];
  const isThere = ({ model }: Cell) =>
    model.getMetadata(MARK) === mark ||
    sourceOf(model).includes(`# Written by a model (${mark})`);
  if (!mark || notebook.widgets.some(isThere)) {
    return;
  }
  const active = notebook.activeCell;
  const below = notebook.widgets.indexOf(cell) + 1;
  notebook.model?.sharedModel.insertCell(
    below,
    codeCell(offered, { [MARK]: mark })
  );
  if (active) {
    notebook.activeCellIndex = notebook.widgets.indexOf(active);
  }
}
