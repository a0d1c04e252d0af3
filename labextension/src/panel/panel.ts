import { LabIcon, SidePanel } from '@jupyterlab/ui-components';
import { type PanelLayout, TabPanel } from '@lumino/widgets';

import { AnswerTab } from './answer';
import { HistoryTab } from './history';
import type { PanelModel } from './model';
import { OntologyTab } from './ontology';
import { SharingBar } from './sharing';
import { SourcesTab } from './sources';

export const evoIcon = new LabIcon({
  name: 'evo-jupyter:panel',
  svgstr:
    '<svg xmlns="http://www.w3.org/2000/svg" width="16" viewBox="0 0 24 24">' +
    '<g class="jp-icon3" fill="#616161"><circle cx="6" cy="6" r="3.2"/><circle cx="18" cy="9" r="3.2"/>' +
    '<circle cx="10" cy="18.5" r="3.2"/></g>' +
    '<path class="jp-icon3" fill="none" stroke="#616161" stroke-width="1.6" d="M6 6l12 3-8 9.5z"/></svg>'
});

export class EvoPanel extends SidePanel {
  private _tabs: TabPanel;

  constructor(model: PanelModel) {
    const tabs = new TabPanel();
    // Typed as a Panel, though any widget will do.
    super({ content: tabs as unknown as SidePanel['content'] });
    this._tabs = tabs;
    this.id = 'evo-panel';
    this.title.icon = evoIcon;
    this.title.caption = 'Evo';
    this.node.role = 'region';
    this.node.ariaLabel = 'Evo';
    for (const Tab of [AnswerTab, OntologyTab, SourcesTab, HistoryTab]) {
      tabs.addWidget(new Tab(model));
    }
    (this.layout as PanelLayout).addWidget(new SharingBar(model));
  }

  showTab(label: string): void {
    this._tabs.currentWidget =
      this._tabs.widgets.find(tab => tab.title.label === label) ?? null;
  }

  protected override onActivateRequest(): void {
    this._tabs.currentWidget?.activate();
  }
}
