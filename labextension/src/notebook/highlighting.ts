import { StreamLanguage } from '@codemirror/language';
import {
  Compartment,
  EditorState,
  type Extension,
  Prec
} from '@codemirror/state';
import { EditorView } from '@codemirror/view';

const MAGIC = /^%%evo(_ontology)?(?=\s|$)/;
const LONGEST_MAGIC = '%%evo_ontology '.length;
const NO_OVERRIDE: Extension = [];

const language = StreamLanguage.define({
  name: 'evo',
  token(stream) {
    if (stream.sol() && stream.match(MAGIC)) {
      return 'keyword';
    }
    stream.skipToEnd();
    return null;
  }
});
const prose: Extension = [language, EditorView.lineWrapping];

/**
 * A question is not Python: it wraps, and an apostrophe in it starts no string.
 */
export function questionsAsProse(source: string): Extension {
  const override = new Compartment();
  const languageFor = (text: string) =>
    MAGIC.test(text) ? prose : NO_OVERRIDE;
  return [
    Prec.highest(override.of(languageFor(source))),
    EditorState.transactionExtender.of(({ newDoc, startState }) => {
      const wanted = languageFor(newDoc.sliceString(0, LONGEST_MAGIC));
      return wanted === override.get(startState)
        ? null
        : { effects: override.reconfigure(wanted) };
    })
  ];
}
