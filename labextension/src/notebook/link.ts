import type { Cell } from '@jupyterlab/cells';
import { NotebookActions, type NotebookPanel } from '@jupyterlab/notebook';
import { Signal } from '@lumino/signaling';

import { notifying } from '../actions/report';
import type { Action, Arguments, Result } from '../requests';
import { placeOffered } from '../sharing/placement';
import { KernelBridge } from './bridge';
import { isLoneMagic, sourceOf } from './cells';
import { placePython } from './python';

const MENTIONS_EVO = /%evo|evo_jupyter/;
const links = new WeakMap<NotebookPanel, NotebookLink>();

/**
 * What the extension knows of one open notebook.
 */
export class NotebookLink {
  /** Emitted when anything that the kernel reports may have changed. */
  readonly changed = new Signal<this, void>(this);

  private _bridge: KernelBridge;

  static of(panel: NotebookPanel): NotebookLink {
    const link = links.get(panel) ?? new NotebookLink(panel);
    links.set(panel, link);
    return link;
  }

  private constructor(readonly panel: NotebookPanel) {
    this._bridge = new KernelBridge(panel.sessionContext);
    this._bridge.reset.connect(this._touch, this);
    NotebookActions.executed.connect(this._onExecuted, this);
    void panel.context.ready.then(() => this._touch());

    const close = () => void this._bridge.close();
    window.addEventListener('pagehide', close);
    panel.disposed.connect(() => {
      window.removeEventListener('pagehide', close);
      close();
      Signal.clearData(this._bridge);
      Signal.clearData(this);
    });
  }

  request<A extends Action>(action: A, args: Arguments<A>): Promise<Result<A>> {
    return this._bridge.request(action, args);
  }

  /** A request after which the views are drawn anew. */
  async change<A extends Action>(
    action: A,
    args: Arguments<A>
  ): Promise<Result<A>> {
    const result = await this.request(action, args);
    this.changed.emit();
    return result;
  }

  async rerun(cell: Cell): Promise<void> {
    if (isLoneMagic(cell.model)) {
      await NotebookActions.runCells(
        this.panel.content,
        [cell],
        this.panel.sessionContext
      );
    }
  }

  private _onExecuted(
    _: unknown,
    { notebook, cell }: { notebook: unknown; cell: Cell }
  ): void {
    if (notebook === this.panel.content && cell.model.type === 'code') {
      void notifying(() => placeOffered(this, cell.model));
      placePython(this.panel.content, cell);
      this._touch();
    }
  }

  /** The kernel is told of the frontend early, but only in a notebook that has a use for it. */
  private _touch(): void {
    const cells = this.panel.content.widgets;
    if (cells.some(cell => MENTIONS_EVO.test(sourceOf(cell.model)))) {
      void this._bridge.connect();
    }
    this.changed.emit();
  }
}
