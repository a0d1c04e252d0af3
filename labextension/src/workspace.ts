/**
 * View models of the workspace, as `evo_jupyter/view/workspace_model.py` computes them.
 */

import type { IEntry, INetwork } from './model';

export interface ITermRow {
  id: string;
  name: string;
  kind: string;
  table: string;
  aliases: string[];
  authored: boolean;
}

export interface IOntologyView {
  version: string;
  terms: ITermRow[];
  unread: number;
  schema_layer: IEntry[];
  tool_layer: IEntry[];
}

export interface ITermView {
  id: string;
  entry: IEntry;
  neighbourhood: INetwork;
}

export interface ISourcesView {
  model: IEntry;
  sources: IEntry[];
}

export interface IVersionRow {
  id: string;
  when: string;
  author: string;
  summary: string;
}

export interface IPatchRow {
  label: string;
  entry: IEntry;
  actions: ('accept' | 'reject')[];
}

export interface IEvolutionView {
  material: string;
  cost: string;
  drift: string[];
  waiting: IPatchRow[];
  accepted: IPatchRow[];
  rejected: IPatchRow[];
}

export interface IHistoryView {
  evolution: IEvolutionView;
  versions: IVersionRow[];
}

export interface IDiffLine {
  change: 'added' | 'removed' | 'changed';
  text: string;
}

export interface IDiffView {
  lines: IDiffLine[];
  caption: string;
}
