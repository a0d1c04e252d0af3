import type { JupyterFrontEnd } from '@jupyterlab/application';

import { ANSWER_ACTIONS } from './actions/answer';
import { define } from './actions/define';
import { notifying } from './actions/report';
import { answerOf } from './notebook/cells';
import type { NotebookLink } from './notebook/link';
import type { PanelModel } from './panel/model';
import type { EvoPanel } from './panel/panel';
import { adopt, attach } from './sharing/actions';
import { attachedText } from './sharing/placement';

const describedBy = { args: { type: 'object', properties: {} } };

/**
 * Add the commands, and return their ids.
 */
export function addCommands(
  { commands, shell }: JupyterFrontEnd,
  panel: EvoPanel,
  model: PanelModel
): string[] {
  const ids: string[] = [];

  const show = (id: string, label: string, tab?: string) => {
    ids.push(id);
    const execute = () => {
      if (tab) {
        panel.showTab(tab);
      }
      shell.activateById(panel.id);
    };
    commands.addCommand(id, { label, describedBy, execute });
  };
  show('evo:open-panel', 'Show Evo Panel');
  show('evo:show-ontology', 'Search Ontology', 'Ontology');
  show('evo:show-history', 'Show Ontology History', 'History');

  const inNotebook = (
    id: string,
    label: string,
    run: (link: NotebookLink) => Promise<string | void>,
    suits: (link: NotebookLink) => boolean = () => true
  ) => {
    ids.push(id);
    commands.addCommand(id, {
      label,
      describedBy,
      isEnabled: () => model.link !== null && suits(model.link),
      execute: () =>
        notifying(async () => (model.link ? run(model.link) : undefined))
    });
  };
  inNotebook('evo:define', 'Define a Term…', link => define(link));
  inNotebook('evo:attach', 'Attach Ontology to Notebook', attach);
  inNotebook(
    'evo:adopt',
    'Adopt Attached Ontology…',
    adopt,
    link => attachedText(link.panel) !== null
  );

  for (const { command, caption, run, suits } of ANSWER_ACTIONS) {
    inNotebook(
      command,
      caption,
      async link => {
        const cell = link.panel.content.activeCell;
        return cell ? run(link, cell) : undefined;
      },
      link => {
        const cell = link.panel.content.activeCell;
        const view = cell && answerOf(cell.model);
        return view !== null && !view.findings && suits(view);
      }
    );
  }
  return ids;
}
