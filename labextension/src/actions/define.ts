import type { NotebookLink } from '../notebook/link';
import { fillIn } from './dialogs';

export function define(link: NotebookLink, name = ''): Promise<string | void> {
  return fillIn({
    title: 'Define a term',
    accept: 'Define',
    fields: {
      name: { label: 'Name', value: name },
      sql: {
        label: 'SQL',
        value: '',
        hint: 'An aggregate makes a metric, a condition a filter, and any other expression a dimension.',
        rows: 3
      },
      table: {
        label: 'Table',
        value: '',
        hint: 'Needed only when several tables have these columns.'
      }
    },
    submit: values => link.change('define', values)
  });
}
