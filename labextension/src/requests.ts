import type {
  IDiffView,
  IHistoryView,
  IOntologyView,
  ISourcesView,
  ITermView
} from './workspace';

export const COMM_TARGET = 'evo-jupyter';

/** A borrowed attachment came from another workspace, and is in use in the kernel. */
export type AttachmentState = 'attached' | 'behind' | 'borrowed';

type None = Record<string, never>;
type OfCell = { cell: string };

/**
 * The arguments and the result of each action in `evo_jupyter/notebook/comm_actions.py`.
 */
export interface IRequests {
  ontology: [None, IOntologyView];
  term: [{ id: string }, ITermView];
  sources: [None, ISourcesView];
  history: [None, IHistoryView];
  diff: [{ version: string }, IDiffView];
  changed_sources: [OfCell, string[] | null];
  sql: [OfCell, string | null];
  code: [OfCell, string];
  right: [OfCell, string];
  wrong: [OfCell, string];
  correct: [OfCell & { sql: string }, string];
  settle: [OfCell & { option: string }, string];
  define: [{ name: string; sql: string; table: string }, string];
  build: [None, string];
  rollback: [{ version: string }, string];
  accept: [{ patch: string }, string];
  reject: [{ patch: string }, string];
  attachment: [{ replacing: string | null }, { cell: string; summary: string }];
  attachment_state: [{ text: string }, AttachmentState];
  adopt: [None, string];
}

export type Action = keyof IRequests;
export type Arguments<A extends Action> = IRequests[A][0];
export type Result<A extends Action> = IRequests[A][1];
