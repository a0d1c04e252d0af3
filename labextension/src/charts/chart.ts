import type { IRenderMime } from '@jupyterlab/rendermime-interfaces';

import { element, optional, themed } from '../dom';
import type { IChart } from '../model';
import { isOurs } from './guard';

const VEGA_LITE = 'application/vnd.vegalite.v5+json';

/** As SVG, the style sheet gives it the theme's colours, also after the theme changes. */
const embedOptions = () => ({
  renderer: 'svg',
  actions: false,
  config: {
    font: themed('ui-font-family'),
    background: 'transparent',
    view: { stroke: null },
    axis: { labelFontSize: 11, titleFontWeight: 'normal' },
    legend: { labelFontSize: 11, titleFontWeight: 'normal' }
  }
});

export interface IRenderers {
  mimeTypes: readonly string[];
  createRenderer(mimeType: string): IRenderMime.IRenderer;
}

/**
 * The charts of one output, drawn by JupyterLab's own Vega renderer.
 */
export class Charts {
  private _waiting: [HTMLElement, IChart][] = [];
  private _drawn: IRenderMime.IRenderer[] = [];

  /** The chart's place. It is filled once the output is in the page. */
  reserve(chart: IChart): HTMLElement | null {
    if (!isOurs(chart.spec)) {
      return null;
    }
    const place = element('div', 'evo-Chart-picture');
    this._waiting.push([place, chart]);
    return element(
      'div',
      'evo-Chart',
      place,
      optional('div', 'evo-Chart-caption', chart.caption)
    );
  }

  draw(renderers: IRenderers): void {
    if (!renderers.mimeTypes.includes(VEGA_LITE)) {
      return;
    }
    for (const [place, { spec }] of this._waiting.splice(0)) {
      const renderer = renderers.createRenderer(VEGA_LITE);
      this._drawn.push(renderer);
      place.append(renderer.node);
      renderer
        .renderModel({
          trusted: true,
          // Given a picture, the renderer does not take one of its own to save.
          data: {
            [VEGA_LITE]: structuredClone(spec) as never,
            'image/png': '-'
          },
          metadata: {
            [VEGA_LITE]: { embed_options: embedOptions() }
          },
          setData: () => undefined
        })
        .catch(error => {
          console.warn('evo-jupyter: a chart cannot be drawn', error);
          place.parentElement?.remove();
        });
    }
  }

  clear(): void {
    this._waiting = [];
    for (const renderer of this._drawn.splice(0)) {
      renderer.node.remove();
      renderer.dispose();
    }
  }
}
