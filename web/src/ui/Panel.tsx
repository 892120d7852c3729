import { type ReactNode, useId, useState } from "react";

import { Downloads, type Flat } from "./Downloads";

interface Props {
  title: string;
  note?: ReactNode;
  download?: () => Flat[];
  /** A chart's figures, folded away below it. */
  table?: ReactNode;
  children: ReactNode;
}

export function Panel({ title, note, download, table, children }: Props): ReactNode {
  const id = useId();
  return (
    <section className="panel" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {download && <Downloads title={title} rows={download} />}
      </header>
      {note && <p className="note">{note}</p>}
      {children}
      {table && <Fold summary="Data table">{table}</Fold>}
    </section>
  );
}

/** Its content is made only while it is open. */
export function Fold({ summary, children }: { summary: ReactNode; children: ReactNode }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && children}
    </details>
  );
}

export function Facts({ items }: { items: [string, ReactNode][] }): ReactNode {
  return (
    <dl className="facts">
      {items.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Legend({ items }: { items: [mark: string, meaning: string][] }): ReactNode {
  return (
    <ul className="legend">
      {items.map(([mark, meaning]) => (
        <li key={meaning}>
          <span className={`key ${mark}`} aria-hidden /> {meaning}
        </li>
      ))}
    </ul>
  );
}
