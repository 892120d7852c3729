import type { ReactNode } from "react";

import type { Schemas } from "@/api/types";
import { useScope } from "@/frame/scope";
import type { Flat } from "@/ui/Downloads";
import { moment, UNKNOWN } from "@/ui/format";
import { Empty } from "@/ui/Notice";
import { Panel } from "@/ui/Panel";
import { Table } from "@/ui/Table";

import { type Alarm, byUrgency, change, levels, subject } from "../alarms";

const NOTE =
  "Over the whole history. Chance raises about one strong alarm a year in each measure and direction, and about one weak alarm for each configuration. Levels are those of one task, and times are UTC.";

const ENDINGS = { went_back: "Over", accepted: "Accepted", retired: "Retired" };

function whether(changed: boolean | null | undefined): string {
  return changed === true ? "changed" : changed === false ? "same" : UNKNOWN;
}

function domains(alarm: Alarm, most = Infinity): string {
  const names = alarm.domains.map(({ domain }) => domain);
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}

export function AlarmList({ drift: { alarms, times } }: { drift: Schemas["Alarms"] }): ReactNode {
  const { link } = useScope();
  const rows = byUrgency(alarms);
  const flat = (alarm: Alarm): Flat => ({
    ...alarm,
    configs: alarm.configs?.join(", "),
    domains: domains(alarm),
    executable: alarm.executable?.to,
    served_model: alarm.served_model?.to,
  });
  if (rows.length === 0) {
    return (
      <Panel title="Alarms">
        <Empty title="No alarm has been raised" />
      </Panel>
    );
  }
  return (
    <Panel title="Alarms" note={NOTE} download={() => rows.map(flat)}>
      <Table
        label="Alarms"
        rows={rows}
        columns={[
          {
            heading: "Configuration",
            kind: "name",
            show: (it) => <a href={link("trends", { config: it.config, period: "all" })}>{subject(it)}</a>,
          },
          {
            heading: "State",
            kind: "text",
            show: ({ standing, strong, ended }) => (
              <span className={standing ? (strong ? "flag" : undefined) : "faint"}>
                {standing ? "On" : ENDINGS[ended ?? "went_back"]}, {strong ? "strong" : "weak"}
              </span>
            ),
          },
          { heading: "Change", kind: "text", show: change },
          { heading: "Level", show: levels },
          { heading: "Began about", show: (it) => moment(times[it.start]).replace(" UTC", "") },
          { heading: "Raised", show: (it) => moment(times[it.slot]).replace(" UTC", "") },
          { heading: "Agent", kind: "text", show: (it) => whether(it.executable_changed) },
          { heading: "Served model", kind: "text", show: (it) => whether(it.served_model_changed) },
          { heading: "Domains that moved", kind: "prose", show: (it) => domains(it, 2) },
        ]}
      />
    </Panel>
  );
}
