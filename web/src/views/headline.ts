// The figure that heads a run's configurations: AIQ where there is a bank, and otherwise quality.
import type { Config } from "@/api/types";

export interface Headline {
  name: string;
  intervalName: string;
  explanation: string;
  score: (config: Config) => number | null;
  interval: (config: Config) => (number | undefined)[];
}

export const AIQ: Headline = {
  name: "AIQ",
  intervalName: "95% interval",
  explanation: "The 95% interval is conditional on the bank of task difficulties.",
  score: (config) => config.aiq?.score ?? null,
  interval: (config) => [config.aiq?.low, config.aiq?.high],
};

export const QUALITY: Headline = {
  name: "Quality",
  intervalName: "Task-mix range",
  explanation: "The range shows how far quality moves with the mix of tasks. It is not a confidence interval.",
  score: (config) => config.quality,
  interval: (config) => config.task_mix ?? [],
};

export function headlineOf(configs: Config[]): Headline {
  return configs.some((config) => config.aiq) ? AIQ : QUALITY;
}

/** Unranked configurations come last. */
export function byRank(configs: Config[]): Config[] {
  return configs.toSorted((a, b) => (a.rank ?? configs.length + 1) - (b.rank ?? configs.length + 1));
}
