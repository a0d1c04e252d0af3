import { Widget } from '@lumino/widgets';

import { messageOf } from '../actions/report';
import type { Child } from '../dom';
import { NotLoadedError } from '../notebook/bridge';
import type { NotebookLink } from '../notebook/link';
import type { PanelModel } from './model';
import { placeholder } from './parts';

/**
 * A part of the panel. It loads a whole snapshot, only while in sight, and draws it if it is new.
 */
export abstract class View<State> extends Widget {
  private _drawn: string | null = null;
  private _loading: NotebookLink | null = null;
  private _isOutdated = false;

  constructor(
    protected model: PanelModel,
    label: string
  ) {
    super();
    this.addClass('evo-View');
    this.title.label = label;
    this.node.tabIndex = -1;
    model.changed.connect(this.refresh, this);
    model.invalidated.connect(this._startOver, this);
  }

  protected abstract load(link: NotebookLink): Promise<State>;

  protected abstract draw(state: State, link: NotebookLink): Child[];

  protected refresh(): void {
    this.update();
  }

  protected override onActivateRequest(): void {
    this.node.focus();
    this.node.querySelector('input')?.focus();
  }

  protected override onAfterShow(): void {
    this.update();
  }

  protected override onAfterAttach(): void {
    this.update();
  }

  protected override onUpdateRequest(): void {
    const link = this.model.link;
    if (!link) {
      this._show('none', () =>
        this.idle(
          'No notebook',
          'Open a notebook and ask a question in a `%%evo` cell.'
        )
      );
    } else if (this._loading === link) {
      // Requests wait behind running cells, and must not pile up there.
      this._isOutdated = true;
    } else if (this.isVisible) {
      void this._load(link);
    }
  }

  /** What stands here when there is no snapshot. */
  protected idle(title: string, advice: string): Child[] {
    return [placeholder(title, advice)];
  }

  private async _load(link: NotebookLink): Promise<void> {
    this._loading = link;
    this._isOutdated = false;
    if (this._drawn === null) {
      this._show('waiting', () => this.idle('', 'Waiting for the kernel…'));
    }
    try {
      const state = await this.load(link);
      if (link === this.model.link) {
        this._show(JSON.stringify(state), () => this.draw(state, link));
      }
    } catch (error) {
      const title =
        error instanceof NotLoadedError
          ? 'Not connected'
          : 'This cannot be shown';
      if (link === this.model.link) {
        this._show(messageOf(error), () => this.idle(title, messageOf(error)));
      }
    }
    if (this._loading === link) {
      this._loading = null;
      if (this._isOutdated) {
        this.update();
      }
    }
  }

  private _show(key: string, draw: () => Child[]): void {
    if (key !== this._drawn) {
      const focused = document.activeElement;
      this.node.replaceChildren(...draw().filter(child => child !== null));
      this._drawn = key;
      if (focused === this.node) {
        this.onActivateRequest();
      } else if (
        focused instanceof HTMLElement &&
        this.node.contains(focused)
      ) {
        focused.focus();
      }
    }
  }

  private _startOver(): void {
    this._drawn = null;
    this.update();
  }
}
