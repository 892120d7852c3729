import type { ReactNode } from "react";

import type { Config } from "@/api/types";
import type { Flat } from "@/ui/Downloads";
import { cost, count, duration, percent, points, range } from "@/ui/format";
import { Panel } from "@/ui/Panel";
import { type Column, Table } from "@/ui/Table";

import { byRank, headlineOf } from "../headline";

function flat(config: Config): Flat {
  const { id, agent, model, effort, rank, aiq, quality, strict_pass, coverage, scored, invalid, missing, unsupported } =
    config;
  return {
    ...{
      config: id,
      agent,
      model,
      effort,
      rank,
      best_rank: config.tied_ranks?.[0],
      worst_rank: config.tied_ranks?.[1],
    },
    ...{ aiq: aiq?.score, aiq_low: aiq?.low, aiq_high: aiq?.high },
    ...{ quality, task_mix_low: config.task_mix?.[0], task_mix_high: config.task_mix?.[1] },
    ...{ passed: strict_pass.passed, n: strict_pass.n, wilson_low: strict_pass.low, wilson_high: strict_pass.high },
    ...{
      coverage,
      scored,
      invalid,
      missing,
      unsupported,
      wall_ms: config.wall_ms,
      output_tokens: config.output_tokens,
    },
    ...{ cost_low_usd: config.cost_range_usd?.[0], cost_high_usd: config.cost_range_usd?.[1] },
  };
}

export function Leaderboard({ configs, best }: { configs: Config[]; best: string[] }): ReactNode {
  const { name, intervalName, score, interval } = headlineOf(configs);
  const rows = byRank(configs);
  const tally = (heading: string, field: "invalid" | "missing" | "unsupported"): Column<Config> => ({
    heading,
    show: (it) => <span className={it[field] > 0 ? "flag" : "faint"}>{it[field]}</span>,
    order: (it) => it[field],
  });
  const columns: Column<Config>[] = [
    { heading: "Configuration", kind: "name", show: (it) => it.id, order: (it) => it.id },
    { heading: "Rank", show: (it) => it.rank ?? "unranked", order: (it) => it.rank },
    { heading: "Ties", show: (it) => (it.rank === null ? "" : range(it.tied_ranks?.[0], it.tied_ranks?.[1], count)) },
    { heading: name, show: (it) => (score(it) === null ? points(null) : <b>{points(score(it))}</b>), order: score },
    { heading: intervalName, show: (it) => range(interval(it)[0], interval(it)[1]) },
    {
      heading: "Strict pass",
      show: ({ strict_pass: { passed, n } }) => `${passed}/${n}`,
      order: ({ strict_pass: { passed, n } }) => (n > 0 ? passed / n : null),
    },
    { heading: "Wilson 95%", show: (it) => range(it.strict_pass.low, it.strict_pass.high, percent).replace("%–", "–") },
    {
      heading: "Coverage",
      show: (it) => `${it.scored}/${it.scored + it.invalid + it.missing + it.pending + it.unsupported}`,
      order: (it) => it.coverage,
    },
    tally("Invalid", "invalid"),
    tally("Missing", "missing"),
    ...(configs.some((it) => it.unsupported > 0) ? [tally("Unsupported", "unsupported")] : []),
    { heading: "Time", show: (it) => duration(it.wall_ms), order: (it) => it.wall_ms },
    { heading: "Tokens out", show: (it) => count(it.output_tokens), order: (it) => it.output_tokens },
    { heading: "Cost", show: (it) => cost(it.cost_range_usd), order: (it) => it.cost_range_usd?.[1] },
  ];
  const adaptive = configs.some((it) => it.adaptive)
    ? " Each configuration took tasks chosen for it, so compare AIQ alone."
    : "";
  return (
    <Panel
      title="Leaderboard"
      note={`Ties are the ranks that this run cannot rule out. Time, tokens and cost are totals for the run. Cost is an API-equivalent estimate, not a bill.${adaptive}`}
      download={() => rows.map(flat)}
    >
      <Table label="Leaderboard" columns={columns} rows={rows} isMarked={(it) => best.includes(it.id)} />
      {rows
        .filter((it) => it.quality_range)
        .map(({ id, quality_range: ends }) => (
          <p key={id} className="note">
            <b>{id}</b> is not ranked, since some cells have no score. Its quality could be{" "}
            {range(ends?.[0], ends?.[1])}.
          </p>
        ))}
    </Panel>
  );
}
