import { type ICellModel, isCodeCellModel } from '@jupyterlab/cells';

import { FORMAT, type IAnswerView, MIME_TYPE } from '../model';

const LONE_MAGIC = /^\s*(%%evo(\s|$)|%evo[ \t].*\s*$)/;

export function sourceOf(cell: ICellModel): string {
  return cell.type === 'code' ? cell.sharedModel.getSource() : '';
}

/**
 * Whether the cell holds nothing but the magic. A button may run such a cell, and no other.
 */
export function isLoneMagic(cell: ICellModel): boolean {
  return LONE_MAGIC.test(sourceOf(cell));
}

/**
 * A cell with no outputs has nothing to distrust, and must not cost the notebook its trust.
 */
export function codeCell(source: string, metadata: object = {}) {
  return {
    cell_type: 'code',
    source,
    metadata: { ...metadata, trusted: true }
  };
}

export function outputsOf(cell: ICellModel) {
  if (!isCodeCellModel(cell)) {
    return [];
  }
  return Array.from({ length: cell.outputs.length }, (_, at) =>
    cell.outputs.get(at)
  );
}

/**
 * The last answer among a cell's outputs, whether it was just given or was saved.
 */
export function answerOf(cell: ICellModel): IAnswerView | null {
  const views = outputsOf(cell).map(
    output => output.data[MIME_TYPE] as unknown as IAnswerView | undefined
  );
  return views.filter(view => view?.format === FORMAT).at(-1) ?? null;
}
