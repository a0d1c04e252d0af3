import { confirm } from '../actions/dialogs';
import { messageOf, notifying } from '../actions/report';
import { button, type Child, element, optional } from '../dom';
import type { NotebookLink } from '../notebook/link';
import type { IDiffView, IHistoryView, IVersionRow } from '../workspace';
import { drawEvolution } from './evolution';
import type { PanelModel } from './model';
import { counted, note, placeholder, section } from './parts';
import { View } from './view';

const SIGNS = { added: '+', removed: '−', changed: '~' };
const MAX_UNDONE_NAMED = 5;

export class HistoryTab extends View<IHistoryView> {
  constructor(model: PanelModel) {
    super(model, 'History');
  }

  protected load(link: NotebookLink): Promise<IHistoryView> {
    return link.request('history', {});
  }

  protected draw(view: IHistoryView, link: NotebookLink): Child[] {
    const { versions } = view;
    if (!versions.length) {
      return [
        placeholder(
          'No versions yet',
          'Each table read and each `%evo define` makes one.'
        )
      ];
    }
    return [
      ...drawEvolution(view.evolution, link),
      section(
        'Versions',
        String(versions.length),
        versions.map((version, at) =>
          drawVersion(version, () => versions.slice(0, at), at === 0, link)
        )
      )
    ];
  }
}

function drawVersion(
  version: IVersionRow,
  later: () => IVersionRow[],
  isCurrent: boolean,
  link: NotebookLink
): HTMLElement {
  const body = element(
    'div',
    'evo-Version-body',
    note('Waiting for the kernel…')
  );
  const node = element(
    'details',
    'evo-Version',
    element(
      'summary',
      '',
      element('div', 'evo-Version-summary', version.summary),
      element(
        'div',
        'evo-Row',
        element('span', 'evo-Muted', `${version.when} · ${version.author}`),
        optional('span', 'evo-Tag', isCurrent ? 'current' : '')
      )
    ),
    body
  );
  const showDiff = async () => {
    const diff = await link
      .request('diff', { version: version.id })
      .then(drawDiff, error => note(messageOf(error)));
    const back = button('Roll back to here…', () =>
      notifying(() => rollBack(link, version, later()))
    );
    const tools = element(
      'div',
      'evo-Row',
      element('code', 'evo-Muted', version.id),
      isCurrent ? null : back
    );
    body.replaceChildren(tools, diff ?? '');
  };
  node.addEventListener('toggle', () => node.open && void showDiff());
  return node;
}

function drawDiff({ lines, caption }: IDiffView): HTMLElement {
  const rows = lines.map(({ change, text }) =>
    element(
      'div',
      `evo-DiffLine evo-mod-${change}`,
      element('span', '', SIGNS[change]),
      element('span', '', text)
    )
  );
  return element(
    'div',
    '',
    element('div', 'evo-Diff', ...rows),
    element('div', 'evo-Muted', caption)
  );
}

async function rollBack(
  link: NotebookLink,
  version: IVersionRow,
  later: IVersionRow[]
): Promise<string | void> {
  const undone = later
    .slice(0, MAX_UNDONE_NAMED)
    .map(each => `• ${each.summary}`);
  const text = [
    `This undoes ${counted(later.length, 'version')}, for every notebook in this folder:`,
    ...undone,
    ...(later.length > undone.length ? ['• …'] : []),
    '\nThe rollback is a version itself, so it can be undone.'
  ];
  if (
    await confirm(`Roll back to ${version.id}?`, text.join('\n'), 'Roll back')
  ) {
    return link.change('rollback', { version: version.id });
  }
}
