"use client";

import type { ReactNode } from "react";

import { isCopy } from "@/api/address";
import * as requests from "@/api/requests";
import type { Schemas } from "@/api/types";
import { RunContext } from "@/frame/ChosenRun";
import { useScope } from "@/frame/scope";
import { chance, counted, hundredths, percent, points, UNKNOWN, words } from "@/ui/format";
import { Load } from "@/ui/Load";
import { Empty } from "@/ui/Notice";
import { Panel } from "@/ui/Panel";
import { useQuery } from "@/ui/query";
import { Table } from "@/ui/Table";

import { ScaleMap, TASK_COLUMNS } from "./ScaleMap";

type Fitted = Schemas["Calibration"];

export function Calibration(): ReactNode {
  const { source, newest, status } = useScope();
  const asked = useQuery("run");
  const listing = source === "local" ? source : "calibration";
  const id = source === "local" ? (asked ?? newest) : status.instance?.calibration;
  if (!id) {
    const advice =
      source === "local"
        ? "Any finished run of several configurations gives one."
        : "It appears once a calibration run is published.";
    return <Absent title="There is no calibration yet" advice={advice} />;
  }
  if (isCopy() && source === "local" && id !== newest)
    return <Absent title="This copy has the current run’s calibration only" />;
  return (
    <Load request={requests.scores(listing, id)} what="the run">
      {({ run }) => (
        <RunContext run={run}>
          <Load request={requests.calibration(listing, id)} what="the calibration">
            {({ result, obstacle }) =>
              result ? <Report fitted={result} /> : <Absent title={words(obstacle ?? UNKNOWN)} />
            }
          </Load>
        </RunContext>
      )}
    </Load>
  );
}

function Absent({ title, advice }: { title: string; advice?: string }): ReactNode {
  return (
    <>
      <h1>Calibration</h1>
      <Empty title={title}>{advice && <p>{advice}</p>}</Empty>
    </>
  );
}

function verdict({ gates, synthetic }: Fitted): string {
  const failed = gates.filter((gate) => !gate.passed).length;
  if (failed > 0) return `${counted(failed, "gate")} failed, so a bank from this run is not admissible.`;
  return synthetic
    ? "Every gate passed, but simulated agents give no admissible bank."
    : "Every gate passed, so a bank from this run is admissible.";
}

function gateValue({ id, value }: Schemas["Gate"]): string {
  if (id === "signal") return chance(value);
  return id === "spread" ? `${points(value)} points` : `${points(100 * value)}%`;
}

function Report({ fitted }: { fitted: Fitted }): ReactNode {
  const { gates, tasks, suspect_tasks, informative_share } = fitted;
  const suspects = suspect_tasks.flatMap((id) => tasks.filter((task) => task.id === id));
  return (
    <>
      <h1 className="conclusion">{verdict(fitted)}</h1>
      <Panel
        title="Gates"
        note={`None has an override. ${percent(informative_share)} of tasks are informative, against a target of 50% that is not a gate.`}
        download={() => gates.map((gate) => ({ ...gate, tasks: gate.tasks.join(" ") }))}
      >
        <Table
          label="Gates"
          rows={gates}
          columns={[
            { heading: "Gate", kind: "name", show: (it) => words(it.id).replace("Non ", "Non-") },
            {
              heading: "Result",
              kind: "text",
              show: (it) => (it.passed ? "Pass" : <span className="flag">Fail</span>),
            },
            { heading: "Value", show: gateValue },
            { heading: "Rule", kind: "prose", show: (it) => words(it.rule) },
          ]}
        />
        {gates.map(
          ({ id, advice }) =>
            advice && (
              <p key={id} className="note">
                <b>{words(id)}:</b> {advice}.
              </p>
            ),
        )}
      </Panel>
      <ScaleMap fitted={fitted} />
      <Panel
        title="Suspect tasks"
        note="On these, stronger configurations do worse than they should, which can mean a faulty grader. About one sound task in twenty is flagged too."
        download={suspects.length > 0 ? () => suspects : undefined}
      >
        {suspects.length === 0 ? (
          <Empty title="No task is suspect" />
        ) : (
          <Table
            label="Suspect tasks"
            rows={suspects}
            columns={[...TASK_COLUMNS, { heading: "Trend with ability, z", show: (it) => hundredths(it.z) }]}
          />
        )}
      </Panel>
    </>
  );
}
