import type { EChartsOption } from "echarts";
import type { ReactNode } from "react";

import type { Schemas } from "@/api/types";
import { Chart } from "@/charts/Chart";
import { type Look, names, nameWidth, scale, tooltip } from "@/charts/style";
import { counted, hundredths, range } from "@/ui/format";
import { Legend, Panel } from "@/ui/Panel";
import { type Column, Table } from "@/ui/Table";

const TITLE = "Abilities and difficulties";
const ROW_PX = 21;

export const TASK_COLUMNS: Column<Schemas["TaskFit"]>[] = [
  { heading: "Task", kind: "name", show: (it) => it.id },
  { heading: "Domain", kind: "text", show: (it) => it.domain },
  { heading: "Difficulty", show: (it) => hundredths(it.difficulty) },
  { heading: "Mean score", show: (it) => hundredths(it.mean) },
];

export function ScaleMap({ fitted: { ability, tasks, suspect_tasks } }: { fitted: Schemas["Calibration"] }): ReactNode {
  const configs = Object.entries(ability).sort(([, a], [, b]) => b - a);
  const domains = [...new Set(tasks.map((task) => task.domain))].sort();
  const rows = [...configs.map(([id]) => id), "", ...domains];
  const marks = [
    ...configs.map(([name, logits], row) => ({ kind: "configuration", name, logits, row })),
    ...tasks.map(({ id, domain, difficulty }) => ({
      kind: suspect_tasks.includes(id) ? "suspect task" : "task",
      name: id,
      logits: difficulty,
      row: configs.length + 1 + domains.indexOf(domain),
    })),
  ];
  const draw = (look: Look): EChartsOption => {
    const styles: Record<string, object> = {
      configuration: { symbolSize: 10, itemStyle: { color: look.accent, opacity: 1 } },
      task: { symbol: "diamond", symbolSize: 11, itemStyle: { color: look.second, opacity: 0.75 } },
      "suspect task": { symbol: "triangle", symbolSize: 12, itemStyle: { color: look.ink, opacity: 1 } },
    };
    return {
      grid: { left: nameWidth(look, rows) + 12, right: 16, top: 4, bottom: 44, outerBoundsMode: "none" },
      xAxis: scale(look, "Logits"),
      yAxis: names(look, rows),
      tooltip: tooltip(look, (index) =>
        marks.slice(index, index + 1).flatMap((it) => [it.name, `A ${it.kind} at ${hundredths(it.logits)} logits`]),
      ),
      series: {
        type: "scatter",
        data: marks.map(({ kind, logits, row }) => ({ value: [logits, row], ...styles[kind] })),
      },
    };
  };
  const span = (all: number[]): string => range(Math.min(...all), Math.max(...all), hundredths);
  return (
    <Panel
      title={TITLE}
      note="Both lie on one scale, with abler and harder to the right. A configuration is expected to score a half on a task straight below it."
      download={() => marks.map(({ kind, name, logits }) => ({ kind, name, logits }))}
      table={
        <>
          <Table
            label="Abilities"
            rows={configs}
            columns={[
              { heading: "Configuration", kind: "name", show: ([id]) => id },
              { heading: "Ability", show: ([, logits]) => hundredths(logits) },
            ]}
          />
          <Table
            label="Difficulties"
            rows={tasks.toSorted((a, b) => b.difficulty - a.difficulty)}
            columns={TASK_COLUMNS}
          />
        </>
      }
    >
      <Legend
        items={[
          ["dot", "A configuration’s ability"],
          ["diamond", "A task’s difficulty, by domain"],
          ["triangle", "A suspect task"],
        ]}
      />
      <Chart
        height={ROW_PX * rows.length + 52}
        draw={draw}
        description={`The abilities of ${counted(configs.length, "configuration")} span ${span(Object.values(ability))} logits, and the difficulties of ${counted(tasks.length, "task")} span ${span(tasks.map((task) => task.difficulty))}.`}
      />
    </Panel>
  );
}
