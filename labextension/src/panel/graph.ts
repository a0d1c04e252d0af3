import type { Core, CytoscapeOptions } from 'cytoscape';

import { element, themed } from '../dom';
import type { INetwork } from '../model';

export interface IGraphLook extends Pick<CytoscapeOptions, 'style' | 'layout'> {
  height: number;
}

const PADDING = 10;

/**
 * Draw a network with Cytoscape, which is fetched when the first graph comes into sight.
 */
export function drawGraph(
  network: INetwork,
  label: string,
  look: IGraphLook,
  onSelect?: (id: string) => void
): HTMLElement {
  const container = element('div', 'evo-Graph');
  container.style.height = `${look.height}px`;
  container.role = 'img';
  container.ariaLabel = label;

  let graph: Promise<Core> | null = null;
  const observer = new ResizeObserver(async () => {
    if (!container.isConnected) {
      observer.disconnect();
      (await graph)?.destroy();
    } else if (container.clientWidth) {
      graph ??= create(container, network, look, onSelect);
      (await graph).resize().fit(undefined, PADDING);
    }
  });
  observer.observe(container);
  return container;
}

async function create(
  container: HTMLElement,
  { nodes, edges }: INetwork,
  look: IGraphLook,
  onSelect?: (id: string) => void
): Promise<Core> {
  const { default: cytoscape } = await import('cytoscape');
  const text = {
    'font-family': themed('ui-font-family')
      .replace(/['"]/g, '')
      .replace(/\s+/g, ' '),
    label: 'data(label)'
  };
  const graph = cytoscape({
    container,
    elements: {
      nodes: nodes.map(({ id, label, kind }) => ({
        data: { id, label, kind }
      })),
      edges: edges.map(({ source, target, label }) => ({
        data: { source, target, label }
      }))
    },
    style: [
      {
        selector: 'node',
        style: {
          ...text,
          'font-size': 12,
          'text-valign': 'center',
          color: themed('ui-font-color0')
        }
      },
      {
        selector: 'edge',
        style: {
          ...text,
          'font-size': 10,
          color: themed('inverse-layout-color3'),
          'text-background-color': themed('layout-color1'),
          'text-background-opacity': 1,
          'text-background-padding': '2px',
          width: 1,
          'curve-style': 'bezier',
          'line-color': themed('layout-color4'),
          'target-arrow-color': themed('layout-color4'),
          'target-arrow-shape': 'triangle',
          'arrow-scale': 0.7
        }
      },
      ...(Array.isArray(look.style) ? look.style : [])
    ],
    layout: look.layout,
    maxZoom: 1,
    // Labels blur at one pixel to the pixel.
    pixelRatio: Math.max(devicePixelRatio, 2),
    // The wheel scrolls the panel.
    userZoomingEnabled: false,
    userPanningEnabled: false,
    boxSelectionEnabled: false,
    autounselectify: true
  });
  if (onSelect) {
    graph.on('tap', 'node', event => onSelect(event.target.id()));
    graph.on('mouseover mouseout', 'node', ({ type }) => {
      container.style.cursor = type === 'mouseover' ? 'pointer' : '';
    });
  }
  return graph;
}
