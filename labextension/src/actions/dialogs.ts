import { Dialog, showDialog } from '@jupyterlab/apputils';
import { Widget } from '@lumino/widgets';

import { element, optional } from '../dom';
import { messageOf } from './report';

export interface IField {
  label: string;
  value: string;
  hint?: string;
  /** With this many lines, it is a field for code. */
  rows?: number;
}

interface IForm<Name extends string> {
  title: string;
  accept: string;
  fields: Record<Name, IField>;
  submit: (values: Record<Name, string>) => Promise<string>;
}

/**
 * Show a form until its values are accepted or it is cancelled. A refusal loses nothing typed.
 */
export async function fillIn<Name extends string>(
  form: IForm<Name>
): Promise<string | void> {
  const fields = Object.entries<IField>(form.fields).map(([name, field]) => ({
    name,
    ...drawField(field)
  }));
  let refusal = '';
  for (;;) {
    const alert = optional('div', 'evo-Form-refusal', refusal);
    alert?.setAttribute('role', 'alert');
    const node = element(
      'div',
      'evo-Form',
      ...fields.map(field => field.node),
      alert
    );
    const { button } = await showDialog({
      title: form.title,
      body: new Widget({ node }),
      focusNodeSelector: 'textarea',
      buttons: [Dialog.cancelButton(), Dialog.okButton({ label: form.accept })]
    });
    if (!button.accept) {
      return;
    }
    const values = fields.map(({ name, input }) => [name, input.value.trim()]);
    try {
      return await form.submit(Object.fromEntries(values));
    } catch (error) {
      refusal = messageOf(error);
    }
  }
}

export async function confirm(
  title: string,
  text: string,
  label: string
): Promise<boolean> {
  const buttons = [Dialog.cancelButton(), Dialog.warnButton({ label })];
  return (
    await showDialog({ title, body: prose(text), buttons, defaultButton: 0 })
  ).button.accept;
}

/**
 * For an outcome that is too long for a notification.
 */
export async function tell(title: string, text: string): Promise<void> {
  await showDialog({ title, body: prose(text), buttons: [Dialog.okButton()] });
}

function prose(text: string): Widget {
  return new Widget({ node: element('div', 'evo-Report', text) });
}

function drawField({ label, value, hint, rows }: IField) {
  const input = rows
    ? Object.assign(element('textarea', ''), { rows })
    : element('input', '');
  input.value = value;
  input.setSelectionRange(0, 0);
  input.spellcheck = false;
  const node = element(
    'label',
    'evo-Form-field',
    element('span', '', label),
    input,
    optional('span', 'evo-Form-hint', hint ?? '')
  );
  return { node, input };
}
