import type { IEntry, IFact } from '../model';
import type { IOntologyView, ITermRow, ITermView } from '../workspace';
import { MAGIC_LINE } from './placement';

const FORMAT = 1;

/** The parts of `evo_jupyter/sharing/contents.py` that the panel shows. */
interface IContents {
  format: number;
  tables?: Record<string, string[]>;
  definitions?: IDefinition[];
  schema_layer?: { name: string; meaning?: string; fields?: object }[];
  tool_layer?: { name: string; description: string }[];
  key?: IQuestion[];
  queries?: IQuestion[];
}

interface IDefinition {
  name: string;
  kind: string;
  table: string;
  sql: string;
  aliases?: string[];
  description?: string;
  evidence?: { probe: string; verdict: string };
}

interface IQuestion {
  question: string;
  sql?: string;
}

/**
 * The ontology in an attachment's text, for a reader with no kernel.
 */
export class AttachedOntology {
  readonly view: IOntologyView;
  readonly questions: IEntry[];

  private _facts = new Map<string, IFact[]>();

  /** Throws an error for the reader when the text is newer or damaged. */
  constructor(text: string) {
    let contents: IContents | undefined;
    try {
      contents = JSON.parse(text.replace(MAGIC_LINE, '')) as IContents;
      if (contents.format !== FORMAT) {
        throw new RangeError();
      }
      this.view = this._viewOf(contents);
      this.questions = [
        ...(contents.key ?? []).map(each =>
          entry(each.question, 'answer key', each.sql ?? 'unknown')
        ),
        ...(contents.queries ?? []).map(each =>
          entry(each.question, 'saved query', each.sql ?? '')
        )
      ];
    } catch {
      throw new Error(
        Number(contents?.format) > FORMAT
          ? 'The attachment is from a newer evo-jupyter. Upgrade to read it.'
          : 'The attachment is damaged. Get a new copy from its author.'
      );
    }
  }

  term(id: string): ITermView {
    const term = this.view.terms.find(each => each.id === id);
    if (!term) {
      throw new Error('That term is not in the attachment.');
    }
    const isTable = (each: ITermRow) => each.kind === 'entity';
    const related = this.view.terms.filter(
      each => each.table === term.table && isTable(each) !== isTable(term)
    );
    return {
      id,
      entry: {
        title: term.name,
        aside: term.kind,
        failed: false,
        facts: this._facts.get(id) ?? []
      },
      neighbourhood: {
        nodes: [term, ...related].map(({ id, name, kind }) => ({
          id,
          label: name,
          kind
        })),
        edges: related.map(other => {
          const [source, target] = isTable(term)
            ? [other.id, id]
            : [id, other.id];
          return { source, target, label: 'defined on' };
        }),
        caption: ''
      }
    };
  }

  private _viewOf(contents: IContents): IOntologyView {
    const definitions = (contents.definitions ?? []).map(each =>
      this._row(each, [
        fact('Meaning', each.description ?? ''),
        fact('Mapping', `${each.table}: ${each.sql}`, 'code'),
        fact('Aliases', (each.aliases ?? []).join(', ')),
        fact('Probe', each.evidence?.probe ?? '', 'code'),
        fact('Verdict', each.evidence?.verdict ?? '')
      ])
    );
    const tables = Object.entries(contents.tables ?? {}).map(
      ([table, columns]) =>
        this._row({ name: table, kind: 'entity', table }, [
          fact('Columns', columns.join(', '))
        ])
    );
    return {
      version: '',
      terms: [...definitions, ...tables],
      unread: 0,
      schema_layer: (contents.schema_layer ?? []).map(each =>
        entry(
          each.name,
          '',
          each.meaning ?? Object.keys(each.fields ?? {}).join(', ')
        )
      ),
      tool_layer: (contents.tool_layer ?? []).map(each =>
        entry(each.name, 'inactive until adopted', each.description)
      )
    };
  }

  private _row(term: Omit<IDefinition, 'sql'>, facts: IFact[]): ITermRow {
    const id = JSON.stringify([term.table, term.kind, term.name]);
    this._facts.set(
      id,
      facts.filter(each => each.text)
    );
    return {
      id,
      name: String(term.name),
      kind: String(term.kind),
      table: String(term.table),
      aliases: (term.aliases ?? []).map(String),
      authored: term.kind !== 'entity'
    };
  }
}

function fact(
  label: string,
  text: string,
  style: IFact['style'] = 'text'
): IFact {
  return { label, text: String(text), style };
}

function entry(title: string, aside: string, text: string): IEntry {
  return {
    title: String(title),
    aside,
    failed: false,
    facts: [fact('', text, 'code')]
  };
}
