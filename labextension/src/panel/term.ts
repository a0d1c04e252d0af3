import { button, type Child, element, themed } from '../dom';
import { drawEntry } from '../folds';
import type { INetwork } from '../model';
import type { ITermView } from '../workspace';
import { drawGraph } from './graph';
import { note, section } from './parts';

const BRIEF = ['Meaning', 'Mapping', 'Aliases'];
const ROW_HEIGHT = 24;
const INDENT = 104;

export function drawTerm(
  { entry, neighbourhood }: ITermView,
  open: (id: string) => void
): Child[] {
  const brief = entry.facts.filter(fact => BRIEF.includes(fact.label));
  const neighbours = neighbourhood.nodes.slice(1);
  // A canvas takes no focus, so the keyboard reaches the neighbours through these.
  const links = neighbours.map(({ id, label }) =>
    button(label, () => open(id), 'evo-Link')
  );
  return [
    drawEntry({ ...entry, facts: brief }),
    section(
      'Neighbourhood',
      neighbourhood.caption,
      neighbours.length
        ? [
            drawNeighbourhood(neighbourhood, open),
            element('div', 'evo-Neighbours', ...links)
          ]
        : [note('No other term is related to this one.')]
    ),
    section('Details', '', [
      drawEntry({
        ...entry,
        title: '',
        facts: entry.facts.filter(fact => !brief.includes(fact))
      })
    ])
  ];
}

/**
 * One neighbour to a row, since labels around a circle collide in a narrow panel.
 */
function drawNeighbourhood(
  network: INetwork,
  open: (id: string) => void
): HTMLElement {
  const centre = network.nodes[0]?.id;
  const positions = network.nodes.map(({ id }, row) => [
    id,
    { x: row ? INDENT : 0, y: row * ROW_HEIGHT }
  ]);
  // Every edge is routed from the centre, and its arrow tells the true direction.
  const edges = network.edges.map(edge =>
    edge.source === centre
      ? { ...edge, label: `${edge.label} →` }
      : { source: edge.target, target: edge.source, label: `← ${edge.label}` }
  );
  return drawGraph(
    { ...network, edges },
    'The term and its neighbours as a graph',
    {
      height: (network.nodes.length + 1) * ROW_HEIGHT,
      layout: { name: 'preset', positions: Object.fromEntries(positions) },
      style: [
        {
          selector: 'node',
          style: {
            width: 9,
            height: 9,
            'text-halign': 'right',
            'text-margin-x': 5,
            'text-wrap': 'ellipsis',
            'text-max-width': '120px',
            'text-events': 'yes',
            'background-color': themed('layout-color4')
          }
        },
        {
          selector: 'node[kind = "entity"]',
          style: {
            shape: 'round-rectangle',
            width: 11,
            height: 11,
            'background-color': themed('brand-color1')
          }
        },
        {
          selector: 'node[kind = "metric"], node[kind = "filter"]',
          style: { 'background-color': themed('accent-color1') }
        },
        { selector: 'node[[outdegree > 0]]', style: { 'font-weight': 'bold' } },
        {
          selector: 'edge',
          style: {
            'curve-style': 'taxi',
            'taxi-direction': 'downward',
            'taxi-turn': '100%',
            'taxi-turn-min-distance': 0,
            'edge-distances': 'node-position',
            'target-arrow-shape': 'none',
            label: '',
            'target-label': 'data(label)',
            'target-text-offset': INDENT / 2 - 4
          }
        }
      ]
    },
    open
  );
}
