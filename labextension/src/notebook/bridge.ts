import type { ISessionContext } from '@jupyterlab/apputils';
import { CommsOverSubshells, type Kernel } from '@jupyterlab/services';
import { Signal } from '@lumino/signaling';

import {
  type Action,
  type Arguments,
  COMM_TARGET,
  type Result
} from '../requests';

/** Opening a comm that the kernel does not expect would put an error in its log. */
const IS_LOADED = `'${COMM_TARGET}' in get_ipython().kernel.comm_manager.targets`;

export class NotLoadedError extends Error {
  constructor() {
    super('Run `%load_ext evo_jupyter` in this notebook first.');
  }
}

/**
 * One notebook's comm with its kernel. It is opened on demand, and again after a restart.
 */
export class KernelBridge {
  /** Emitted when the kernel that was spoken to is gone, or another is there. */
  readonly reset = new Signal<this, void>(this);

  private _comm: Promise<Kernel.IComm | null> | null = null;

  constructor(private _context: ISessionContext) {
    _context.kernelChanged.connect(this._forget, this);
    _context.statusChanged.connect(this._onStatus, this);
  }

  /** Resolves to null unless the extension is loaded in the kernel. */
  async connect(): Promise<Kernel.IComm | null> {
    // An attempt under way may have been queued ahead of the cell that loads it.
    const earlier = this._comm;
    const comm = await earlier;
    if (comm && !comm.isDisposed) {
      return comm;
    }
    if (this._comm === earlier || !this._comm) {
      this._comm = this._open().catch(() => null);
    }
    return this._comm;
  }

  async request<A extends Action>(
    action: A,
    args: Arguments<A>
  ): Promise<Result<A>> {
    const comm = await this.connect();
    if (!comm) {
      throw new NotLoadedError();
    }
    let reply: { result?: unknown; error?: string } = {
      error: 'The kernel did not reply.'
    };
    const future = comm.send({ action, arguments: args });
    future.onIOPub = ({ content }) => {
      if (
        'comm_id' in content &&
        content.comm_id === comm.commId &&
        'data' in content
      ) {
        reply = content.data as typeof reply;
      }
    };
    // A restart cancels the future, which leaves no reply.
    await future.done.catch(() => undefined);
    if (reply.error !== undefined) {
      throw new Error(reply.error);
    }
    return reply.result as Result<A>;
  }

  async close(): Promise<void> {
    const comm = await this._comm;
    if (comm && !comm.isDisposed) {
      comm.close();
    }
  }

  private async _open(): Promise<Kernel.IComm | null> {
    const kernel = this._context.session?.kernel;
    if (
      !kernel?.handleComms ||
      (await kernel.info).language_info.name !== 'python'
    ) {
      return null;
    }
    const { content } = await kernel.requestExecute({
      code: '',
      silent: true,
      stop_on_error: false,
      user_expressions: { loaded: IS_LOADED }
    }).done;
    const found =
      content.status === 'ok' ? content.user_expressions.loaded : null;
    if (
      (found as { data?: Record<string, string> } | null)?.data?.[
        'text/plain'
      ] !== 'True'
    ) {
      return null;
    }
    const comm = kernel.createComm(COMM_TARGET);
    // A subshell would use the ontology from another thread while a cell does.
    comm.commsOverSubshells = CommsOverSubshells.Disabled;
    comm.open();
    return comm;
  }

  private _onStatus(_: ISessionContext, status: Kernel.Status): void {
    if (['restarting', 'autorestarting', 'dead'].includes(status)) {
      this._forget();
    }
  }

  private _forget(): void {
    this._comm = null;
    this.reset.emit();
  }
}
