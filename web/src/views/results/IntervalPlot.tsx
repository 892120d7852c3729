import type { EChartsOption } from "echarts";
import type { ReactNode } from "react";

import type { Config } from "@/api/types";
import { Chart } from "@/charts/Chart";
import { type Look, names, nameWidth, scale, spans, tooltip } from "@/charts/style";
import { points, range } from "@/ui/format";
import { Legend, Panel } from "@/ui/Panel";

import { byRank, headlineOf } from "../headline";

/** Its data table is the leaderboard below it. */
export function IntervalPlot({ configs, best }: { configs: Config[]; best: string[] }): ReactNode {
  const { name, intervalName, explanation, score, interval } = headlineOf(configs);
  const ranked = byRank(configs).filter((config) => config.rank !== null);
  const ids = ranked.map((config) => config.id);
  const [first, last] = [ranked[0], ranked.at(-1)];
  if (!first || !last) return null;

  const draw = (look: Look): EChartsOption => ({
    grid: { left: nameWidth(look, ids) + 12, right: 44, top: 8, bottom: 44, outerBoundsMode: "none" },
    xAxis: scale(look, name),
    yAxis: [
      names(look, ids),
      {
        ...names(
          look,
          ranked.map((config) => points(score(config))),
        ),
        splitArea: { show: false },
      },
    ],
    tooltip: tooltip(look, (index) => {
      const config = ranked[index] ?? first;
      const [low, high] = interval(config);
      return [config.id, `${name} ${points(score(config))}`, `${intervalName} ${range(low, high)}`];
    }),
    series: [
      ...[true, false].map((isBest) => ({
        type: "line" as const,
        silent: true,
        symbol: "none",
        lineStyle: { width: 2, color: isBest ? look.accent : look.quiet, cap: "round" as const },
        data: spans(ranked.map((config) => (best.includes(config.id) === isBest ? interval(config) : []))),
      })),
      {
        type: "scatter",
        z: 4,
        symbolSize: 10,
        data: ranked.map((config, row) => ({
          value: [score(config), row],
          itemStyle: best.includes(config.id)
            ? { color: look.accent, opacity: 1 }
            : { color: look.surface, borderColor: look.faint, borderWidth: 1.5, opacity: 1 },
        })),
      },
    ],
  });
  const ends = `from ${first.id} at ${points(score(first))} to ${last.id} at ${points(score(last))}`;
  return (
    <Panel title={`${name} by rank`} note={`${explanation} Ties come from paired tests, not from overlapping bars.`}>
      <Legend
        items={[
          ["dot", best.length > 1 ? "Tied for best" : "Best"],
          ["ring", "Shown to be behind another"],
          ["bar", intervalName],
        ]}
      />
      <Chart
        height={24 * ranked.length + 56}
        draw={draw}
        description={`${name} with its ${intervalName.toLowerCase()}, ${ends}. The leaderboard below has every figure.`}
      />
    </Panel>
  );
}
