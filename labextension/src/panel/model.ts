import { type Cell, isCodeCellModel } from '@jupyterlab/cells';
import type { INotebookTracker } from '@jupyterlab/notebook';
import { Signal } from '@lumino/signaling';

import type { IAnswerView } from '../model';
import { answerOf } from '../notebook/cells';
import { NotebookLink } from '../notebook/link';

/**
 * What the panel is about: the active notebook, and the answer last selected in it.
 */
export class PanelModel {
  /** Emitted when the notebook, its cells or its kernel's state may have changed. */
  readonly changed = new Signal<this, void>(this);
  /** Emitted when only the selected cell or its outputs have. */
  readonly selectionChanged = new Signal<this, void>(this);
  /** Emitted when everything must be drawn again, though it reads the same. */
  readonly invalidated = new Signal<this, void>(this);

  private _link: NotebookLink | null = null;
  private _lastAsked = new WeakMap<NotebookLink, Cell>();

  constructor(private _tracker: INotebookTracker) {
    _tracker.currentChanged.connect(this._follow, this);
    _tracker.activeCellChanged.connect(this._select, this);
    this._follow();
  }

  get link(): NotebookLink | null {
    return this._link;
  }

  /** The active cell's answer. From a cell with none, the one that was shown before. */
  get selected(): { cell: Cell; view: IAnswerView } | null {
    const link = this._link;
    for (const cell of link
      ? [link.panel.content.activeCell, this._lastAsked.get(link)]
      : []) {
      const view = cell && !cell.isDisposed ? answerOf(cell.model) : null;
      if (link && cell && view) {
        this._lastAsked.set(link, cell);
        return { cell, view };
      }
    }
    return null;
  }

  private _follow(): void {
    const panel = this._tracker.currentWidget;
    this._link?.changed.disconnect(this._emitChanged, this);
    this._link?.panel.model?.cells.changed.disconnect(this._emitChanged, this);
    this._link = panel && NotebookLink.of(panel);
    this._link?.changed.connect(this._emitChanged, this);
    panel?.model?.cells.changed.connect(this._emitChanged, this);
    this._select();
    this.invalidated.emit();
  }

  private _select(): void {
    const cell = this._link?.panel.content.activeCell;
    if (this._link && cell && isCodeCellModel(cell.model)) {
      // Shift+Enter has moved on by the time that the answer arrives.
      if (/^\s*%%evo\s/.test(cell.model.sharedModel.getSource())) {
        this._lastAsked.set(this._link, cell);
      }
      cell.model.outputs.changed.connect(this._emitSelectionChanged, this);
    }
    this._emitSelectionChanged();
  }

  private _emitChanged(): void {
    this.changed.emit();
  }

  private _emitSelectionChanged(): void {
    this.selectionChanged.emit();
  }
}
