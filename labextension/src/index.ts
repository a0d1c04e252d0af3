import {
  ILayoutRestorer,
  type JupyterFrontEndPlugin
} from '@jupyterlab/application';
import { ICommandPalette, IThemeManager } from '@jupyterlab/apputils';
import {
  EditorExtensionRegistry,
  IEditorExtensionRegistry
} from '@jupyterlab/codemirror';
import { INotebookTracker } from '@jupyterlab/notebook';

import { addCommands } from './commands';
import { questionsAsProse } from './notebook/highlighting';
import { NotebookLink } from './notebook/link';
import { PanelModel } from './panel/model';
import { EvoPanel } from './panel/panel';

const panelPlugin: JupyterFrontEndPlugin<void> = {
  id: 'evo-jupyter:panel',
  description: 'Shows how an answer was reached, and the ontology behind it.',
  autoStart: true,
  requires: [INotebookTracker],
  optional: [ICommandPalette, ILayoutRestorer, IThemeManager],
  activate: (
    app,
    notebooks: INotebookTracker,
    palette: ICommandPalette | null,
    restorer: ILayoutRestorer | null,
    themes: IThemeManager | null
  ) => {
    notebooks.widgetAdded.connect((_, notebook) => NotebookLink.of(notebook));
    const model = new PanelModel(notebooks);
    const panel = new EvoPanel(model);
    app.shell.add(panel, 'right', { rank: 200, type: 'Evo' });
    restorer?.add(panel, panel.id);
    // Graphs are painted in the colours of the theme that they were drawn under.
    themes?.themeChanged.connect(() => model.invalidated.emit());
    for (const command of addCommands(app, panel, model)) {
      palette?.addItem({ command, category: 'Evo' });
    }
  }
};

const highlightingPlugin: JupyterFrontEndPlugin<void> = {
  id: 'evo-jupyter:highlighting',
  description: 'Keeps Python highlighting out of %%evo cells.',
  autoStart: true,
  requires: [IEditorExtensionRegistry],
  activate: (_, registry: IEditorExtensionRegistry) => {
    registry.addExtension({
      name: 'evo-jupyter:prose',
      factory: ({ inline, model }) =>
        inline
          ? EditorExtensionRegistry.createImmutableExtension(
              questionsAsProse(model.sharedModel.getSource())
            )
          : null
    });
  }
};

export default [panelPlugin, highlightingPlugin];
