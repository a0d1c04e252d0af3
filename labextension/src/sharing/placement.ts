import type { ICellModel } from '@jupyterlab/cells';
import type { NotebookPanel } from '@jupyterlab/notebook';

import { codeCell, outputsOf, sourceOf } from '../notebook/cells';
import type { NotebookLink } from '../notebook/link';

export const MAGIC_LINE = /^\s*%%evo_ontology(?!\S)/;

const OFFER_MIME_TYPE = 'application/vnd.evo.attachment+json';
const OFFER_FORMAT = 1;
// As in `evo_jupyter/sharing/notebook_file.py`, which places it in a closed notebook.
const LOADS = /^[ \t]*%(re)?load_ext[ \t]+evo_jupyter\b/m;
const ASKS =
  /^[^#\n]*(%evo[ \t]+(?!(connect|model|api|status|help)\b)|%%evo\b)/m;

export function attachedText(
  panel: NotebookPanel,
  otherThan?: string
): string | null {
  return (
    sources(panel)
      .filter(source => MAGIC_LINE.test(source) && source !== otherThan)
      .at(-1) ?? null
  );
}

/**
 * Leave one collapsed attachment in the notebook, where Run All meets it before any question.
 */
export function place(panel: NotebookPanel, text: string): void {
  const notebook = panel.content;
  const shared = notebook.model?.sharedModel;
  // An output may come from any code, and must not put other code into the notebook.
  if (!shared || !MAGIC_LINE.test(text)) {
    return;
  }
  const active = notebook.activeCell;
  const [first, ...others] = notebook.widgets.filter(cell =>
    MAGIC_LINE.test(sourceOf(cell.model))
  );
  for (const cell of others) {
    shared.deleteCell(notebook.widgets.indexOf(cell));
  }
  const firstWith = (pattern: RegExp) =>
    sources(panel).findIndex(
      source => !MAGIC_LINE.test(source) && pattern.test(source)
    );
  const loadsFirst = () =>
    firstWith(ASKS) < 0 || firstWith(LOADS) < firstWith(ASKS);
  // One cell may both load the extension and ask, which leaves no room between the two.
  if (firstWith(LOADS) < 0 || !loadsFirst()) {
    shared.insertCell(
      Math.max(firstWith(ASKS), 0),
      codeCell('%load_ext evo_jupyter')
    );
  }
  const [load, question] = [firstWith(LOADS), firstWith(ASKS)];
  const at = first ? notebook.widgets.indexOf(first) : -1;
  if (first && at > load && (question < 0 || at < question)) {
    first.model.sharedModel.setSource(text);
    first.inputHidden = true;
  } else {
    const metadata = { jupyter: { source_hidden: true } };
    shared.insertCell(load + 1, codeCell(text, metadata));
    if (first) {
      shared.deleteCell(notebook.widgets.indexOf(first));
    }
  }
  if (active && !active.isDisposed) {
    notebook.activeCellIndex = notebook.widgets.indexOf(active);
  }
}

/**
 * Take what `%evo attach` has just offered. The output then drops its copy of the text.
 */
export async function placeOffered(
  link: NotebookLink,
  cell: ICellModel
): Promise<void> {
  for (const output of outputsOf(cell)) {
    const offer = output.data[OFFER_MIME_TYPE] as
      Partial<Record<'format' | 'cell' | 'summary', unknown>> | undefined;
    if (offer?.format === OFFER_FORMAT && typeof offer.cell === 'string') {
      // Under Run All the kernel has not heard of the extension yet, and says to place it by hand.
      output.setData({ data: { 'text/plain': String(offer.summary) } });
      // The magic cannot see a cell that has not been run, whose contents must not be lost.
      const replacing = attachedText(link.panel, offer.cell);
      const made =
        replacing && (await link.request('attachment', { replacing }));
      place(link.panel, made ? made.cell : offer.cell);
      link.changed.emit();
    }
  }
}

function sources(panel: NotebookPanel): string[] {
  return panel.content.widgets.map(cell => sourceOf(cell.model));
}
