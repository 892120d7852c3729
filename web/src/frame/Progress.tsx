import type { ReactNode } from "react";

import type { Schemas } from "@/api/types";
import { moment, whole } from "@/ui/format";
import { Fold } from "@/ui/Panel";

export function Progress({ run }: { run: Schemas["Progress"] }): ReactNode {
  return (
    <section className="panel progress" aria-label={`Progress of run ${run.run}`}>
      <p>
        <strong>
          {run.running ? "Running" : "Unfinished"}: {whole(run.done)} of {whole(run.cells)} cells
        </strong>{" "}
        <span className="faint">
          A {run.class} run, begun {moment(run.started_at)}.{" "}
          {run.unscored > 0 && `${whole(run.unscored)} without a score. `}
          {!run.running && "The same command resumes it."}
        </span>
      </p>
      <progress value={run.done} max={run.cells} aria-label="Cells done" />
      <Fold summary="By configuration">
        <ul>
          {run.configs.map(({ id, done, cells }) => (
            <li key={id}>
              <span>{id}</span>
              <span className="faint">
                {done}/{cells}
              </span>
            </li>
          ))}
        </ul>
      </Fold>
    </section>
  );
}
