import { element, optional } from '../dom';
import type { IMark, ITimeline } from '../model';
import { percent } from './parts';

export function drawTimeline({ start, end, marks }: ITimeline): HTMLElement {
  const dated = marks.filter(mark => mark.position !== null);
  const undated = marks
    .filter(mark => mark.position === null)
    .map(mark => mark.source);
  return element(
    'div',
    'evo-Timeline',
    ...dated.map(drawMark),
    dated.length ? drawAxis(start, end) : null,
    optional(
      'div',
      'evo-Timeline-undated',
      undated.length ? `No event dates: ${undated.join(', ')}` : ''
    )
  );
}

export function drawAxis(start: string, end: string, title = ''): HTMLElement {
  return element(
    'div',
    'evo-Axis',
    ...[start, title, end].map(text => element('span', '', text))
  );
}

function drawMark(mark: IMark): HTMLElement {
  const silence = element(
    'div',
    'evo-Mark-silence',
    element('span', 'evo-Dot')
  );
  silence.style.left = percent(mark.position ?? 0);
  return element(
    'div',
    mark.stale ? 'evo-Mark evo-mod-stale' : 'evo-Mark',
    element(
      'div',
      'evo-Row',
      element('span', 'evo-Entry-title', mark.source),
      element('span', 'evo-Tag', mark.verdict)
    ),
    element('div', 'evo-Muted', `Newest: ${mark.when}`),
    element('div', 'evo-Mark-track', silence)
  );
}
