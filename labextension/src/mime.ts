import type { IRenderMime } from '@jupyterlab/rendermime-interfaces';

import { MIME_TYPE } from './model';
import { AnswerRenderer } from './renderer';

const extension: IRenderMime.IExtension = {
  id: 'evo-jupyter:answer-renderer',
  description: 'Draws the answers of the %%evo magic.',
  rendererFactory: {
    // Runs in untrusted notebooks too: `dom.ts` makes nothing but elements and text,
    // and `charts/guard.ts` lets through nothing but plain charts.
    safe: true,
    mimeTypes: [MIME_TYPE],
    createRenderer: () => new AnswerRenderer()
  },
  // Ahead of text/html, whose rank is 50.
  rank: 10,
  dataType: 'json'
};

export default extension;
