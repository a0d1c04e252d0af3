import { element, optional } from '../dom';
import type { IPoint, IScatter } from '../model';
import { drawTable } from '../table';
import { percent } from './parts';
import { drawAxis } from './timeline';

const MAX_LABELS = 5;
/** The room that a label takes, as fractions of the plot. */
const LABEL = { width: 0.55, height: 0.12 };

export function drawScatter(scatter: IScatter): HTMLElement {
  const seen = scatter.points.filter(point => point.x !== null);
  const labelled = withRoomForLabel(seen);
  const plot = element(
    'div',
    'evo-Scatter-plot',
    ...seen.map(point => drawPoint(point, labelled.includes(point)))
  );
  plot.role = 'img';
  plot.ariaLabel = 'Count against last seen. The table below has the values.';
  const table = drawTable({
    columns: ['Name', 'Count', 'Last seen'].map(name => ({
      name,
      numeric: name === 'Count',
      prose: false
    })),
    rows: scatter.points.map(({ name, count, last_seen }) => [
      name,
      count,
      last_seen
    ]),
    caption: scatter.caption
  });
  table.querySelectorAll('tbody td:first-child').forEach((cell, at) => {
    if (scatter.points[at]?.quiet) {
      cell.append(' ', element('span', 'evo-Tag evo-mod-stale', 'quiet'));
    }
  });
  return element(
    'div',
    'evo-Scatter',
    element('div', 'evo-Axis', `Count, 0 to ${scatter.top}`),
    element('div', 'evo-Scatter-frame', plot),
    drawAxis(scatter.start, scatter.end, 'Last seen'),
    table
  );
}

function withRoomForLabel(points: IPoint[]): IPoint[] {
  const labelled: IPoint[] = [];
  const start = ({ x }: IPoint) =>
    (x ?? 0) - (isOnTheRight(x) ? LABEL.width : 0);
  for (const point of points) {
    const isCrowded = labelled.some(
      other =>
        Math.abs(other.y - point.y) < LABEL.height &&
        Math.abs(start(other) - start(point)) < LABEL.width
    );
    if (!isCrowded && labelled.length < MAX_LABELS) {
      labelled.push(point);
    }
  }
  return labelled;
}

function isOnTheRight(x: number | null): boolean {
  return (x ?? 0) > 0.5;
}

function drawPoint(point: IPoint, labelled: boolean): HTMLElement {
  const node = element(
    'div',
    'evo-Point',
    element('span', 'evo-Dot'),
    optional('span', 'evo-Point-label', labelled ? point.name : '')
  );
  node.classList.toggle('evo-mod-stale', point.quiet);
  node.classList.toggle('evo-mod-right', isOnTheRight(point.x));
  node.title = `${point.name}: ${point.count}, last seen ${point.last_seen}`;
  node.style.left = percent(point.x ?? 0);
  node.style.bottom = percent(point.y);
  return node;
}
