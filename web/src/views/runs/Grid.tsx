import { type CSSProperties, Fragment, type KeyboardEvent, type ReactNode, useState } from "react";

import type { Cell, Run } from "@/api/types";
import { Select } from "@/ui/Choice";
import { hundredths } from "@/ui/format";
import { Panel } from "@/ui/Panel";
import { setQuery, useChoice, useQuery } from "@/ui/query";

import { CellDialog } from "./CellDialog";

/** More tasks than this are shown in parts. */
const MOST_TASKS = 200;
/** With more configurations than this, their names stand upright. */
const MOST_LEVEL = 5;
const SIGNS = { invalid: "!", missing: "–", pending: "…", unsupported: "n/a" };
const STEPS: Record<string, [number, number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};
const LEGEND: [look: string, sign: string, meaning: string][] = [
  ["full", "1", "Correct"],
  ["partial", ".50", "Partial"],
  ["zero", "0", "Zero: the agent’s mistake"],
  ["invalid", SIGNS.invalid, "Invalid: no score, through no fault of the agent"],
  ["missing", SIGNS.missing, "Missing: never run"],
  ["unsupported", SIGNS.unsupported, "Unsupported"],
];

/** A partial score never reads as 0 or 1. */
function face({ status, score }: Cell): [look: string, sign: string] {
  if (status !== "scored") return [status, SIGNS[status]];
  if (score === 0 || score === 1) return [score ? "full" : "zero", String(score)];
  return ["partial", hundredths(Math.min(0.99, Math.max(0.01, score ?? 0))).slice(1)];
}

export function Grid({ run, ids, cells }: { run: Run; ids: string[]; cells: Cell[] }): ReactNode {
  const repeats = [...new Set(cells.map((cell) => String(cell.repeat)))];
  const repeat = useChoice("repeat", repeats, repeats[0] ?? "");
  const byTask = Map.groupBy(
    cells.filter((cell) => String(cell.repeat) === repeat),
    (cell) => cell.task,
  );
  const all = [...byTask].map(([task, own]) => ({ task, domain: own[0]?.domain ?? "", own }));
  all.sort((a, b) => a.domain.localeCompare(b.domain));
  const parts = Array.from(
    { length: Math.ceil(all.length / MOST_TASKS) },
    (_, part) => `${part * MOST_TASKS + 1}–${Math.min(all.length, (part + 1) * MOST_TASKS)}`,
  );
  const part = useChoice("tasks", parts, parts[0] ?? "");
  const rows = all.slice(parts.indexOf(part) * MOST_TASKS).slice(0, MOST_TASKS);
  const opened = cells[Number(useQuery("cell"))];

  // The grid is one stop for the Tab key, and the arrow keys move within it.
  const [stop, setStop] = useState("0 0");
  const move = (event: KeyboardEvent<HTMLTableElement>): void => {
    const [down, right] = STEPS[event.key] ?? [];
    if (down === undefined || right === undefined) return;
    const [row = 0, column = 0] = stop.split(" ").map(Number);
    event.currentTarget.querySelector<HTMLElement>(`[data-place="${row + down} ${column + right}"]`)?.focus();
    event.preventDefault();
  };
  const square = (id: string, { task, own }: (typeof rows)[number], place: string): ReactNode => {
    const cell = own.find(({ config }) => config === id);
    const absent = run.extent?.adaptive ? ["unchosen", ""] : ["missing", SIGNS.missing];
    const [look, sign] = cell ? face(cell) : absent;
    const name = `${id} on ${task}: ${cell?.status === "scored" ? sign : look}`;
    return (
      <td key={id}>
        <button
          className={`square ${look}`}
          style={{ "--score": cell?.score } as CSSProperties}
          data-place={place}
          tabIndex={place === stop ? 0 : -1}
          title={name}
          aria-label={name}
          onFocus={() => setStop(place)}
          onClick={() => cell && setQuery("cell", String(cell.position))}
        >
          {sign}
        </button>
      </td>
    );
  };
  return (
    <Panel title="Cells" note="Choose a cell to open it. The arrow keys move through the grid." download={() => cells}>
      <div className="title">
        <ul className="legend">
          {LEGEND.map(([look, sign, meaning]) => (
            <li key={look}>
              <span className={`square ${look}`} aria-hidden>
                {sign}
              </span>
              {meaning}
            </li>
          ))}
        </ul>
        <div className="fields">
          {repeats.length > 1 && <Select label="Repeat" name="repeat" value={repeat} options={repeats} />}
          {parts.length > 1 && <Select label="Tasks" name="tasks" value={part} options={parts} />}
        </div>
      </div>
      <div className="scroll tall">
        <table
          className={ids.length > MOST_LEVEL ? "grid upright" : "grid"}
          aria-label="Scores by task and configuration"
          onKeyDown={move}
        >
          <thead>
            <tr>
              <th scope="col">Task</th>
              {ids.map((id) => (
                <th key={id} scope="col">
                  <span>{id}</span>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row, index) => (
              <Fragment key={row.task}>
                {row.domain !== rows[index - 1]?.domain && (
                  <tr className="domain">
                    <td colSpan={ids.length + 1}>
                      <span>{row.domain}</span>
                    </td>
                  </tr>
                )}
                <tr>
                  <th scope="row">{row.task}</th>
                  {ids.map((id, column) => square(id, row, `${index} ${column}`))}
                </tr>
              </Fragment>
            ))}
          </tbody>
        </table>
      </div>
      {opened && <CellDialog run={run} cell={opened} />}
    </Panel>
  );
}
