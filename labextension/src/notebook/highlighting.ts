import { StreamLanguage } from '@codemirror/language';
import {
  Compartment,
  EditorState,
  type Extension,
  Prec
} from '@codemirror/state';

const MAGIC = /^%%evo(_ontology)?(?=\s|$)/;
const LONGEST_MAGIC = '%%evo_ontology '.length;
const NO_OVERRIDE: Extension = [];

const prose = StreamLanguage.define({
  name: 'evo',
  token(stream) {
    if (stream.sol() && stream.match(MAGIC)) {
      return 'keyword';
    }
    stream.skipToEnd();
    return null;
  }
});

/**
 * A question is not Python, so an apostrophe in it must not start a string.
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
