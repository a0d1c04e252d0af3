import { confirm, tell } from '../actions/dialogs';
import type { NotebookLink } from '../notebook/link';
import { attachedText, place } from './placement';

export async function attach(link: NotebookLink): Promise<void> {
  const { cell, summary } = await link.request('attachment', {
    replacing: attachedText(link.panel)
  });
  place(link.panel, cell);
  link.changed.emit();
  await tell('Ontology attached', summary);
}

export async function adopt(link: NotebookLink): Promise<void> {
  const consequence =
    'It merges with your own ontology, and then applies to every notebook in this folder. ' +
    'Your own definitions are kept.';
  if (await confirm('Adopt the attached ontology?', consequence, 'Adopt')) {
    await tell('Adoption', await link.change('adopt', {}));
  }
}
