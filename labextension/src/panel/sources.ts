import type { Child } from '../dom';
import type { NotebookLink } from '../notebook/link';
import type { ISourcesView } from '../workspace';
import type { PanelModel } from './model';
import { entries, note, section } from './parts';
import { View } from './view';

export class SourcesTab extends View<ISourcesView> {
  constructor(model: PanelModel) {
    super(model, 'Sources');
  }

  protected load(link: NotebookLink): Promise<ISourcesView> {
    return link.request('sources', {});
  }

  protected draw({ model, sources }: ISourcesView): Child[] {
    return [
      section('Model', '', [
        ...entries([model]),
        note('Change it with `%evo model NAME`.')
      ]),
      section('Sources', String(sources.length), [
        ...entries(sources),
        note(
          'Every DataFrame is a source. Add files and databases with `%evo connect`.'
        )
      ])
    ];
  }
}
