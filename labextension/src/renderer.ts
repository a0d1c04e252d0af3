import type { IRenderMime } from '@jupyterlab/rendermime-interfaces';
import { Widget } from '@lumino/widgets';

import { drawAnswer } from './answer';
import { element } from './dom';
import { FORMAT, type IAnswerView, MIME_TYPE } from './model';

export class AnswerRenderer extends Widget implements IRenderMime.IRenderer {
  constructor() {
    super();
    this.addClass('evo-RenderedAnswer');
  }

  async renderModel({ data }: IRenderMime.IMimeModel): Promise<void> {
    this.node.replaceChildren(
      drawIfReadable(data[MIME_TYPE]) ??
        element('pre', '', String(data['text/plain'] ?? ''))
    );
  }
}

/**
 * A saved notebook may hold a newer format, or a damaged view.
 */
function drawIfReadable(saved: unknown): HTMLElement | null {
  const view = saved as IAnswerView;
  try {
    return view.format === FORMAT ? drawAnswer(view) : null;
  } catch (error) {
    console.warn('evo-jupyter: showing an unreadable answer as text', error);
    return null;
  }
}
