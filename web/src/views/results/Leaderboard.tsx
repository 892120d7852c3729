import type { ReactNode } from "react";

import type { Config } from "@/api/types";
import type { Flat } from "@/ui/Downloads";
import { cost, count, duration, percent, points, range, UNKNOWN } from "@/ui/format";
import { Panel } from "@/ui/Panel";
import { type Column, Table } from "@/ui/Table";

import { byRank, headlineOf, QUALITY } from "../headline";

function perTask({ strict_pass, wall_ms, output_tokens, cost_range_usd }: Config["per_task"]): Flat {
  return {
    strict_pass_per_task: strict_pass?.rate,
    strict_pass_per_task_low: strict_pass?.low,
    strict_pass_per_task_high: strict_pass?.high,
    wall_ms_per_task: wall_ms,
    output_tokens_per_task: output_tokens,
    cost_low_usd_per_task: cost_range_usd?.[0],
    cost_high_usd_per_task: cost_range_usd?.[1],
  };
}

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
    ...{ mean: config.mean, quality, task_mix_low: config.task_mix?.[0], task_mix_high: config.task_mix?.[1] },
    ...{ quality_low: config.quality_range?.[0], quality_high: config.quality_range?.[1] },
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
    ...perTask(config.per_task),
  };
}

/** A figure over only the scored cells would flatter a configuration that loses its hard ones. */
function whole<T>(figure: (config: Config) => T): (config: Config) => T | null {
  return (config) => (config.complete ? figure(config) : null);
}

const strictPass = whole((config) => config.per_task.strict_pass);

const mean = whole((config) => config.mean ?? null);
const MEAN: Column<Config> = { heading: "Mean score", show: (it) => points(mean(it)), order: mean };

function differsFromQuality(config: Config): boolean {
  return !config.adaptive && Math.abs((mean(config) ?? NaN) - (config.quality ?? NaN)) >= 0.05;
}

export function Leaderboard({ configs, best }: { configs: Config[]; best: string[] }): ReactNode {
  const { name, intervalName, score, interval } = headlineOf(configs);
  const rows = byRank(configs);
  const headline = (config: Config): ReactNode => {
    if (config.complete) return score(config) === null ? points(null) : <b>{points(score(config))}</b>;
    return name === QUALITY.name ? range(config.quality_range?.[0], config.quality_range?.[1]) : UNKNOWN;
  };
  const tally = (heading: string, field: "invalid" | "missing" | "unsupported"): Column<Config> => ({
    heading,
    show: (it) => <span className={it[field] > 0 ? "flag" : "faint"}>{it[field]}</span>,
    order: (it) => it[field],
  });
  const columns: Column<Config>[] = [
    { heading: "Configuration", kind: "name", show: (it) => it.id, order: (it) => it.id },
    { heading: "Rank", show: (it) => it.rank ?? "unranked", order: (it) => it.rank },
    { heading: "Ties", show: (it) => (it.rank === null ? "" : range(it.tied_ranks?.[0], it.tied_ranks?.[1], count)) },
    ...(configs.some(differsFromQuality) ? [MEAN] : []),
    { heading: name, show: headline, order: whole(score) },
    { heading: intervalName, show: (it) => (it.complete ? range(interval(it)[0], interval(it)[1]) : UNKNOWN) },
    { heading: "Strict pass", show: (it) => percent(strictPass(it)?.rate), order: (it) => strictPass(it)?.rate },
    {
      heading: "Wilson 95%",
      show: (it) => range(strictPass(it)?.low, strictPass(it)?.high, percent).replace("%–", "–"),
    },
    {
      heading: "Coverage",
      show: (it) => `${it.scored}/${it.scored + it.invalid + it.missing + it.pending + it.unsupported}`,
      order: (it) => it.coverage,
    },
    tally("Invalid", "invalid"),
    tally("Missing", "missing"),
    ...(configs.some((it) => it.unsupported > 0) ? [tally("Unsupported", "unsupported")] : []),
    { heading: "Time per task", show: (it) => duration(it.per_task.wall_ms), order: (it) => it.per_task.wall_ms },
    {
      heading: "Tokens out per task",
      show: (it) => count(it.per_task.output_tokens),
      order: (it) => it.per_task.output_tokens,
    },
    {
      heading: "Cost per task",
      show: (it) => cost(it.per_task.cost_range_usd),
      order: (it) => it.per_task.cost_range_usd?.[1],
    },
  ];
  const adaptive = configs.some((it) => it.adaptive)
    ? " Each configuration took tasks chosen for it, so compare AIQ alone."
    : "";
  return (
    <Panel
      title="Leaderboard"
      note={`Ranks go by mean task score. Ties are the ranks that these results cannot rule out. Strict pass, time, output tokens and cost are per task: each task counts once, however often it was taken. Cost is an API-equivalent estimate, not a bill.${adaptive}`}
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
