import { Cell } from '@jupyterlab/cells';
import { NotebookPanel } from '@jupyterlab/notebook';
import type { IRenderMime } from '@jupyterlab/rendermime-interfaces';
import { Widget } from '@lumino/widgets';

import { addButtons } from './actions/buttons';
import { drawAnswer } from './answer';
import { Charts, type IRenderers } from './charts/chart';
import { element } from './dom';
import { FORMAT, type IAnswerView, MIME_TYPE } from './model';
import { isLoneMagic } from './notebook/cells';
import { NotebookLink } from './notebook/link';

export class AnswerRenderer extends Widget implements IRenderMime.IRenderer {
  private _awaitingButtons: [HTMLElement, IAnswerView] | null = null;
  private _charts = new Charts();

  constructor() {
    super();
    this.addClass('evo-RenderedAnswer');
  }

  async renderModel({ data }: IRenderMime.IMimeModel): Promise<void> {
    const view = data[MIME_TYPE] as unknown as IAnswerView;
    this._charts.clear();
    const answer = drawIfReadable(view, this._charts);
    this.node.replaceChildren(
      answer ?? element('pre', '', String(data['text/plain'] ?? ''))
    );
    this._awaitingButtons = answer && !view.findings ? [answer, view] : null;
    this._complete();
  }

  override dispose(): void {
    this._charts.clear();
    super.dispose();
  }

  /** An output is rendered before it is put in its cell. */
  protected override onAfterAttach(): void {
    this._complete();
  }

  private _complete(): void {
    const owners = [...ancestors(this)];
    const area = owners.find(owner => 'rendermime' in owner);
    if (area) {
      this._charts.draw(area.rendermime as IRenderers);
    }
    const cell = owners.find(owner => owner instanceof Cell);
    const panel = owners.find(owner => owner instanceof NotebookPanel);
    if (this._awaitingButtons && cell && panel && isLoneMagic(cell.model)) {
      addButtons(...this._awaitingButtons, NotebookLink.of(panel), cell);
      this._awaitingButtons = null;
    }
  }
}

function* ancestors(widget: Widget): Generator<Widget> {
  for (let owner = widget.parent; owner; owner = owner.parent) {
    yield owner;
  }
}

/**
 * A saved notebook may hold a newer format, or a damaged view.
 */
function drawIfReadable(view: IAnswerView, charts: Charts): HTMLElement | null {
  try {
    return view.format === FORMAT ? drawAnswer(view, charts) : null;
  } catch (error) {
    console.warn('evo-jupyter: showing an unreadable answer as text', error);
    return null;
  }
}
