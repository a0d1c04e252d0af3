import { define } from '../actions/define';
import { messageOf, notifying } from '../actions/report';
import { button, type Child, element } from '../dom';
import { NotLoadedError } from '../notebook/bridge';
import type { NotebookLink } from '../notebook/link';
import { AttachedOntology } from '../sharing/attached';
import { attachedText } from '../sharing/placement';
import type { IOntologyView } from '../workspace';
import type { PanelModel } from './model';
import { banner, counted, entries, note, section } from './parts';
import { drawTerm } from './term';
import { TermList } from './terms';
import { View } from './view';

type State = { view: IOntologyView; attached: string | null };

/**
 * The kernel's ontology, or else the one that is attached to the notebook.
 */
export class OntologyTab extends View<State> {
  private _list = new TermList(id => void this._open(id, true));
  private _overview = element('div', '');
  private _detail = element('div', 'evo-Detail');
  private _attached: AttachedOntology | null = null;
  private _openId: string | null = null;

  constructor(model: PanelModel) {
    super(model, 'Ontology');
    this._detail.addEventListener(
      'keydown',
      ({ key }) => key === 'Escape' && this._back()
    );
    model.invalidated.connect(() => this._showDetail(null));
  }

  protected async load(link: NotebookLink): Promise<State> {
    const attached = attachedText(link.panel);
    try {
      const view = await link.request('ontology', {});
      if (view.terms.length || view.unread || attached === null) {
        return { view, attached: null };
      }
    } catch (error) {
      if (attached === null || !(error instanceof NotLoadedError)) {
        throw error;
      }
    }
    return { view: new AttachedOntology(attached).view, attached };
  }

  protected draw({ view, attached }: State, link: NotebookLink): Child[] {
    this._attached = attached === null ? null : new AttachedOntology(attached);
    this._list.terms = view.terms;
    const read = button('Read', () =>
      notifying(() => link.change('build', {}))
    );
    const add = button('Define…', () => notifying(() => define(link)));
    const parts = [
      element('div', 'evo-Tools', this._list.input, attached ? null : add),
      attached ? banner('As attached to this notebook.', null, false) : null,
      view.unread
        ? banner(`${counted(view.unread, 'table')} not read yet.`, read, false)
        : null,
      view.terms.length || view.unread
        ? this._list.count
        : note('No terms yet. Make a DataFrame, or run `%evo connect FILE`.'),
      this._list.rows,
      this._attached?.questions.length
        ? section(
            'Questions',
            String(this._attached.questions.length),
            entries(this._attached.questions),
            false
          )
        : null,
      view.schema_layer.length
        ? section('Schema layer', '', entries(view.schema_layer), false)
        : null,
      view.tool_layer.length
        ? section('Tool layer', '', entries(view.tool_layer), false)
        : null
    ];
    this._overview.replaceChildren(...parts.filter(part => part !== null));
    if (this._openId !== null) {
      void this._open(this._openId, false);
    }
    return [this._overview, this._detail];
  }

  private async _open(id: string, takeFocus: boolean): Promise<void> {
    const back = button(
      '← All terms',
      () => this._back(),
      'evo-Link evo-Detail-back'
    );
    const body = element('div', '', note('Waiting for the kernel…'));
    this._showDetail(id, back, body);
    if (takeFocus) {
      back.focus();
    }
    let parts: Child[];
    try {
      const term =
        this._attached?.term(id) ??
        (await this.model.link?.request('term', { id }));
      parts = term ? drawTerm(term, next => void this._open(next, true)) : [];
    } catch (error) {
      parts = [note(messageOf(error))];
    }
    body.replaceChildren(element('div', '', ...parts));
  }

  private _back(): void {
    const id = this._openId ?? '';
    this._showDetail(null);
    this._list.focus(id);
  }

  private _showDetail(id: string | null, ...parts: HTMLElement[]): void {
    this._openId = id;
    this._overview.hidden = id !== null;
    this._detail.replaceChildren(...parts);
  }
}
