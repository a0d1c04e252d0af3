import { themed } from '../dom';
import type { INetwork } from '../model';
import { drawGraph } from './graph';

const BOX = { height: 24, narrow: 104, wide: 170 };
const STEP = { across: 124, down: 68 };
/** More boxes than this do not fit side by side, so the path then runs left to right. */
const MAX_ABREAST = 2;
const SIDEWAYS = { across: 180, down: 32 };

export function drawPath(path: INetwork): HTMLElement {
  const levels = levelsOf(path);
  const widest = Math.max(...levels.map(level => level.length));
  const sideways = widest > MAX_ABREAST && levels.length < widest;
  const width = widest > 1 ? BOX.narrow : BOX.wide;
  const positions = levels.flatMap((level, depth) =>
    level.map((id, at) => {
      const offset = at - (level.length - 1) / 2;
      const position = sideways
        ? { x: depth * SIDEWAYS.across, y: offset * SIDEWAYS.down }
        : { x: offset * STEP.across, y: depth * STEP.down };
      return [id, position] as const;
    })
  );
  const span = sideways
    ? (widest - 1) * SIDEWAYS.down
    : (levels.length - 1) * STEP.down;
  return drawGraph(path, 'The path as a graph. Its edges are listed below.', {
    height: span + 2 * BOX.height,
    layout: { name: 'preset', positions: Object.fromEntries(positions) },
    style: [
      {
        selector: 'node',
        style: {
          width,
          height: BOX.height,
          shape: 'round-rectangle',
          'text-wrap': 'ellipsis',
          'text-max-width': `${width - 8}px`,
          'background-color': themed('brand-color1'),
          'background-opacity': 0.12,
          'border-color': themed('brand-color1'),
          'border-width': 1
        }
      },
      { selector: 'edge', style: { 'font-size': widest > 1 ? 9 : 10 } }
    ]
  });
}

/**
 * The nodes by their distance from where the walk began, whichever way the edges point.
 */
function levelsOf({ nodes, edges }: INetwork): string[][] {
  const unplaced = new Set(nodes.map(node => node.id));
  const levels: string[][] = [];
  while (unplaced.size) {
    const last = levels.at(-1) ?? [];
    const reached = [...unplaced].filter(id =>
      edges.some(
        ({ source, target }) =>
          (source === id && last.includes(target)) ||
          (target === id && last.includes(source))
      )
    );
    const level = reached.length ? reached : [...unplaced].slice(0, 1);
    level.forEach(id => unplaced.delete(id));
    levels.push(level);
  }
  return levels;
}
