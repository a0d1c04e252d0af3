/**
 * The view model, as `evo_jupyter/view/model.py` computes it.
 */

export const MIME_TYPE = 'application/vnd.evo.answer+json';

/** The only format that this extension can draw. */
export const FORMAT = 1;

export interface ISpan {
  text: string;
  code: boolean;
}

export interface IColumn {
  name: string;
  numeric: boolean;
  prose: boolean;
}

export interface ITable {
  columns: IColumn[];
  /** `null` is a missing value. */
  rows: (string | null)[][];
  caption: string;
}

export interface IChart {
  /** Vega-Lite. */
  spec: unknown;
  caption: string;
}

export interface IFact {
  label: string;
  text: string;
  style: 'text' | 'code' | 'block';
}

export interface IEntry {
  title: string;
  aside: string;
  failed: boolean;
  facts: IFact[];
}

export interface IFold {
  id: string;
  title: string;
  entries: IEntry[];
}

export interface IBullets {
  title: string;
  items: ISpan[][];
}

export interface ISignal {
  id: string;
  title: string;
  tone: 'warning' | 'info';
  text: string;
  table: ITable | null;
}

export interface IMark {
  source: string;
  when: string;
  verdict: string;
  position: number | null;
  stale: boolean;
}

export interface ITimeline {
  start: string;
  end: string;
  marks: IMark[];
}

export interface IPoint {
  name: string;
  count: string;
  last_seen: string;
  quiet: boolean;
  x: number | null;
  y: number;
}

export interface IScatter {
  start: string;
  end: string;
  top: string;
  points: IPoint[];
  caption: string;
}

export interface ISuccession {
  chain: string[];
  status: string;
  date: string;
  reason: string;
}

export interface INode {
  id: string;
  label: string;
  kind: string;
}

export interface IEdge {
  source: string;
  target: string;
  label: string;
}

export interface INetwork {
  nodes: INode[];
  edges: IEdge[];
  caption: string;
}

export interface IPanel {
  unresolved: string[];
  options: string[];
  timeline: ITimeline | null;
  activity: IScatter | null;
  superseded: ISuccession[];
  path: INetwork | null;
}

export interface IAnswerView {
  format: number;
  status: string;
  badge: string;
  question: string;
  sentence: string;
  reason: string;
  reading: string;
  chart: IChart | null;
  table: ITable | null;
  python: string;
  notes: ISpan[][];
  signals: ISignal[];
  /** `null`, unless this is an exploration. */
  findings: IAnswerView[] | null;
  advice: IBullets[];
  folds: IFold[];
  usage: string;
  panel: IPanel;
}
