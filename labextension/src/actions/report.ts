import { Notification } from '@jupyterlab/apputils';

/** It resolves to a sentence about what it did, or to nothing. */
export type Task = () => Promise<string | void>;

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Run a task, and tell its outcome in a notification.
 */
export async function notifying(task: Task): Promise<void> {
  try {
    const said = await task();
    if (said) {
      Notification.success(said, { autoClose: 5000 });
    }
  } catch (error) {
    Notification.error(messageOf(error), { autoClose: 10000 });
  }
}
