import { notifying } from '../actions/report';
import { button, type Child } from '../dom';
import type { NotebookLink } from '../notebook/link';
import type { AttachmentState } from '../requests';
import { adopt, attach } from '../sharing/actions';
import { attachedText } from '../sharing/placement';
import type { PanelModel } from './model';
import { banner } from './parts';
import { View } from './view';

type State = AttachmentState | 'absent';

/**
 * The foot of the panel: whether the notebook carries its ontology.
 */
export class SharingBar extends View<State> {
  constructor(model: PanelModel) {
    super(model, 'Sharing');
    this.addClass('evo-SharingBar');
  }

  protected async load(link: NotebookLink): Promise<State> {
    const text = attachedText(link.panel);
    if (text === null) {
      return 'absent';
    }
    return link.request('attachment_state', { text }).catch(() => 'attached');
  }

  protected draw(state: State, link: NotebookLink): Child[] {
    const attaching = (label: string) =>
      button(label, () => notifying(() => attach(link)));
    switch (state) {
      case 'absent':
        return [banner('Ontology not attached', attaching('Attach'), false)];
      case 'behind':
        return [banner('The attachment is behind', attaching('Update'))];
      case 'attached':
        return [banner('Ontology attached', null, false)];
      case 'borrowed':
        return [
          banner(
            'Using the attachment',
            button('Adopt…', () => notifying(() => adopt(link))),
            false
          )
        ];
    }
  }

  protected override idle(): Child[] {
    return [];
  }
}
