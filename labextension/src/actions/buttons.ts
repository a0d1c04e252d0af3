import type { Cell } from '@jupyterlab/cells';

import { button, element, withCode } from '../dom';
import type { IAnswerView } from '../model';
import type { NotebookLink } from '../notebook/link';
import { ANSWER_ACTIONS, settle } from './answer';
import { messageOf, type Task } from './report';

/**
 * Add the buttons to a drawn answer, with a line that tells what came of the last one.
 */
export function addButtons(
  answer: HTMLElement,
  view: IAnswerView,
  link: NotebookLink,
  cell: Cell
): void {
  const outcome = element('div', 'evo-Outcome');
  outcome.role = 'status';

  const perform = async (task: Task) => {
    const say = (text: string, failed = false) => {
      outcome.replaceChildren(
        element('span', failed ? 'evo-mod-failed' : '', ...withCode(text))
      );
    };
    if (answer.ariaBusy !== 'true') {
      answer.ariaBusy = 'true';
      await task().then(
        said => say(said ?? ''),
        error => say(messageOf(error), true)
      );
      answer.ariaBusy = 'false';
    }
  };

  const buttons = ANSWER_ACTIONS.filter(action => action.suits(view)).map(
    action => {
      const node = button(
        action.label,
        () => perform(() => action.run(link, cell)),
        'evo-Action'
      );
      node.title = action.caption;
      node.dataset.action = action.command;
      return node;
    }
  );
  const bar = answer.querySelector('.evo-Folds-bar');
  bar?.insertBefore(
    element('span', 'evo-Actions', ...buttons),
    bar.querySelector('.evo-Folds-usage')
  );
  bar?.after(outcome);

  // The readings of an ambiguous question are the first list of advice.
  const options = view.status === 'ambiguous' ? view.panel.options : [];
  if (options.length) {
    const choices = options.map(option =>
      button(option, () => perform(() => settle(link, cell, option)))
    );
    answer
      .querySelector('.evo-Advice ul')
      ?.replaceWith(element('div', 'evo-Choices', ...choices));
  }
}
