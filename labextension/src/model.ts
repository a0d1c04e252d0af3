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

export interface IAnswerView {
  format: number;
  status: string;
  badge: string;
  question: string;
  sentence: string;
  reason: string;
  reading: string;
  table: ITable | null;
  notes: ISpan[][];
  signals: ISignal[];
  advice: IBullets[];
  folds: IFold[];
  usage: string;
}
