import { button, element } from '../dom';
import type { ITermRow } from '../workspace';
import { counted } from './parts';

/** Rows drawn at a time, which keeps a keystroke quick however many terms there are. */
const PAGE = 100;

/**
 * A search box over all terms. It outlives a snapshot, so typing is never interrupted.
 */
export class TermList {
  readonly input = element('input', 'evo-Search');
  readonly count = element('div', 'evo-Note');
  readonly rows = element('div', 'evo-Terms');

  private _terms: { term: ITermRow; name: string; text: string }[] = [];
  private _matches: ITermRow[] = [];

  constructor(private _open: (id: string) => void) {
    this.input.type = 'search';
    this.input.placeholder = this.input.ariaLabel = 'Search terms';
    this.count.role = 'status';
    this.input.addEventListener('input', () => this._search());
    this.input.addEventListener('keydown', event => this._onKey(event));
    this.rows.addEventListener('keydown', event => this._onKey(event));
  }

  set terms(terms: ITermRow[]) {
    this._terms = terms.map(term => ({
      term,
      name: folded(term.name),
      text: folded(
        [term.name, ...term.aliases, term.table, term.kind].join(' ')
      )
    }));
    this._search();
  }

  focus(id: string): void {
    const row =
      this.rows.children[this._matches.findIndex(term => term.id === id)];
    (row instanceof HTMLElement ? row : this.input).focus();
  }

  private _search(): void {
    const query = folded(this.input.value).trim();
    const words = query.split(/\s+/);
    const rank = (name: string) =>
      !query || name === query
        ? 0
        : name.startsWith(query)
          ? 1
          : name.includes(query)
            ? 2
            : 3;
    this._matches = this._terms
      .filter(({ text }) => words.every(word => text.includes(word)))
      .sort((a, b) => rank(a.name) - rank(b.name))
      .map(({ term }) => term);
    const all = counted(this._terms.length, 'term');
    this.count.textContent = query
      ? `${this._matches.length.toLocaleString('en')} of ${all}`
      : all;
    this.rows.replaceChildren();
    this._showMore();
  }

  private _showMore(): void {
    const shown = this.rows.children.length;
    this.rows.append(
      ...this._matches
        .slice(shown, shown + PAGE)
        .map(term => this._drawRow(term))
    );
    if (shown + PAGE < this._matches.length) {
      const more = button(
        'Show more',
        () => {
          more.remove();
          this._showMore();
          this.focus(this._matches[shown + PAGE]?.id ?? '');
        },
        'evo-Term evo-Link'
      );
      this.rows.append(more);
    }
  }

  private _drawRow(term: ITermRow): HTMLElement {
    const row = button('', () => this._open(term.id), 'evo-Term');
    row.dataset.kind = term.kind;
    row.title = `${term.name}: ${term.kind} of ${term.table}`;
    row.append(
      element('span', 'evo-Term-name', term.name),
      element(
        'span',
        'evo-Term-place',
        term.kind === 'entity' ? 'entity' : `${term.kind} · ${term.table}`
      )
    );
    return row;
  }

  private _onKey(event: KeyboardEvent): void {
    const from = event.target as Element;
    const inSearch = from === this.input;
    const moves: Record<string, Element | null> = {
      ArrowDown: inSearch
        ? this.rows.firstElementChild
        : from.nextElementSibling,
      ArrowUp: inSearch ? null : (from.previousElementSibling ?? this.input)
    };
    const next = moves[event.key];
    if (next instanceof HTMLElement) {
      event.preventDefault();
      next.focus();
    }
  }
}

function folded(text: string): string {
  return text.toLowerCase().replaceAll('_', ' ');
}
