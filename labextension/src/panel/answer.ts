import type { Cell } from '@jupyterlab/cells';

import { define } from '../actions/define';
import { notifying } from '../actions/report';
import { button, type Child, element, optional } from '../dom';
import type { IAnswerView, IEntry, ISuccession } from '../model';
import { isLoneMagic } from '../notebook/cells';
import type { NotebookLink } from '../notebook/link';
import type { PanelModel } from './model';
import {
  banner,
  counted,
  entries,
  folded,
  note,
  placeholder,
  section
} from './parts';
import { drawPath } from './path';
import { drawScatter } from './scatter';
import { drawTimeline } from './timeline';
import { View } from './view';

type State = { cell: string; view: IAnswerView } | null;

/**
 * The selected answer, drawn from its cell's output. Only "changed since" needs a kernel.
 */
export class AnswerTab extends View<State> {
  private _changes = element('div', 'evo-Changes');
  private _checks = 0;

  constructor(model: PanelModel) {
    super(model, 'Answer');
    this._changes.role = 'status';
    model.selectionChanged.connect(this.refresh, this);
  }

  protected async load(link: NotebookLink): Promise<State> {
    const selected = this.model.selected;
    if (selected?.view.panel.timeline) {
      void this._check(link, selected.cell);
    }
    return selected && { cell: selected.cell.model.id, view: selected.view };
  }

  protected draw(state: State, link: NotebookLink): Child[] {
    const cell = this.model.selected?.cell;
    if (!state || !cell) {
      return [
        placeholder(
          'No answer selected',
          'Run or select a `%%evo` cell to see how its answer was reached.'
        )
      ];
    }
    const { view } = state;
    const fold = (id: string) =>
      view.folds.find(each => each.id === id)?.entries ?? [];
    const { unresolved, timeline, activity, superseded, path } = view.panel;
    const stale = timeline?.marks.filter(mark => mark.stale).length;
    const quiet = activity?.points.filter(point => point.quiet).length;
    this._changes.replaceChildren();
    return [
      element(
        'div',
        'evo-Question',
        element('h3', '', view.question),
        optional('div', 'evo-Muted', view.sentence)
      ),
      drawResolved(fold('terms'), unresolved, link, cell),
      timeline
        ? section('Freshness', stale ? `${stale} stale` : '', [
            this._changes,
            drawTimeline(timeline)
          ])
        : null,
      activity
        ? section('Counts versus recency', quiet ? `${quiet} quiet` : '', [
            drawScatter(activity)
          ])
        : null,
      superseded.length
        ? section(
            'Superseded',
            String(superseded.length),
            superseded.map(drawSuccession)
          )
        : null,
      path
        ? section('Path', path.caption || counted(path.edges.length, 'edge'), [
            drawPath(path),
            ...entries(fold('path'))
          ])
        : null,
      section(
        'Trace',
        view.usage,
        fold('trace').map(step => folded(step)),
        false
      )
    ];
  }

  private async _check(link: NotebookLink, cell: Cell): Promise<void> {
    const check = ++this._checks;
    const changed = await link
      .request('changed_sources', { cell: cell.model.id })
      .catch(() => null);
    if (check !== this._checks || cell.isDisposed) {
      return;
    }
    const rerun = isLoneMagic(cell.model)
      ? button('Re-run', () => link.rerun(cell))
      : null;
    const text = changed
      ? changed.length
        ? `Changed since this answer: ${changed.join(', ')}`
        : ''
      : 'A saved answer. Its data may have changed since.';
    if (text !== (this._changes.querySelector('span')?.textContent ?? '')) {
      this._changes.replaceChildren(
        text && banner(text, rerun, changed !== null)
      );
    }
  }
}

function drawResolved(
  terms: IEntry[],
  unresolved: string[],
  link: NotebookLink,
  cell: Cell
): HTMLElement {
  const defineAndRerun = async (phrase: string) => {
    const defined = await define(link, phrase);
    if (defined) {
      await link.rerun(cell);
    }
    return defined;
  };
  const missing = unresolved.map(phrase => {
    const action = button('Define…', () =>
      notifying(() => defineAndRerun(phrase))
    );
    action.ariaLabel = `Define ${phrase}`;
    return banner(`“${phrase}” is not resolved`, action);
  });
  const said = terms.filter(term => !term.failed || term.facts.length);
  const aside = missing.length
    ? `${missing.length} unresolved`
    : counted(terms.length, 'phrase');
  const none = missing.length || terms.length ? '' : 'No phrase was looked up.';
  return section('Resolve results', aside, [
    ...missing,
    ...said.map(term => folded(term, 'Mapping')),
    note(none)
  ]);
}

function drawSuccession({
  chain,
  status,
  date,
  reason
}: ISuccession): HTMLElement {
  return element(
    'div',
    status === 'used' ? 'evo-Entry evo-mod-stale' : 'evo-Entry',
    element('ol', 'evo-Chain', ...chain.map(name => element('li', '', name))),
    element(
      'div',
      'evo-Row',
      element('span', 'evo-Muted', date),
      element('span', 'evo-Tag', status)
    ),
    optional('div', 'evo-Muted', reason)
  );
}
