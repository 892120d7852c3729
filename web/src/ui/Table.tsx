import type { ReactNode } from "react";

import { UNKNOWN } from "./format";
import { setQuery, useQuery } from "./query";

export interface Column<Row> {
  heading: string;
  show: (row: Row) => ReactNode;
  /** A `name` heads its row, `prose` wraps, and a `figure` is aligned to the right. */
  kind?: "name" | "text" | "prose" | "figure";
  /** Makes it sortable. Unknown values always come last. */
  order?: (row: Row) => number | string | null | undefined;
}

interface Props<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  isMarked?: (row: Row) => boolean;
}

const SORT = "sort";

function sorted<Row>(rows: Row[], order: Column<Row>["order"], sign: number): Row[] {
  return rows.toSorted((first, second) => {
    const [a = null, b = null] = [order?.(first), order?.(second)];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return sign * (typeof a === "number" ? a - Number(b) : a.localeCompare(String(b), "en", { numeric: true }));
  });
}

export function Table<Row>({ label, columns, rows, isMarked }: Props<Row>): ReactNode {
  const sort = useQuery(SORT) ?? "";
  const isDescending = sort.startsWith("-");
  const by = columns.find((column) => column.order && column.heading === sort.replace(/^-/, ""));
  return (
    <div className="scroll" role="region" aria-label={`${label}, as a table`} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map(({ heading, kind = "figure", order }) => {
              const direction = heading !== by?.heading ? undefined : isDescending ? "descending" : "ascending";
              const next = direction === "ascending" ? `-${heading}` : heading;
              return (
                <th key={heading} scope="col" className={kind} aria-sort={direction}>
                  {order ? <button onClick={() => setQuery(SORT, next)}>{heading}</button> : heading}
                </th>
              );
            })}
          </tr>
        </thead>
        <tbody>
          {sorted(rows, by?.order, isDescending ? -1 : 1).map((row, index) => (
            <tr key={index} className={isMarked?.(row) ? "marked" : undefined}>
              {columns.map(({ heading, kind = "figure", show }) => {
                const content = show(row);
                const Cell = kind === "name" ? "th" : "td";
                const className = content === UNKNOWN ? `${kind} faint` : kind;
                return (
                  <Cell key={heading} scope={kind === "name" ? "row" : undefined} className={className}>
                    {kind === "name" ? <span>{content}</span> : content}
                  </Cell>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
