"use client";

import type { ReactNode } from "react";

import * as requests from "@/api/requests";
import type { Schemas } from "@/api/types";
import { Synthetic } from "@/frame/RunContext";
import { useScope } from "@/frame/scope";
import { type Flat, Provenance } from "@/ui/Downloads";
import { UNKNOWN, whole } from "@/ui/format";
import { Load } from "@/ui/Load";
import { Empty } from "@/ui/Notice";
import { Facts, Panel } from "@/ui/Panel";
import { Table } from "@/ui/Table";

const TERMS = {
  "Task score":
    "Fixed checks grade each answer from 0 to 1, with no model as judge. The agent’s mistakes score zero. A failure of the provider or the harness gives no score, and a configuration with such a cell is not ranked.",
  AIQ: "The score, from 0 to 100, that a configuration is expected to get on a task of average difficulty. It rests on a frozen bank of task difficulties (a Rasch scale), and its interval is conditional on that bank. It is not an IQ.",
  Quality:
    "The mean of the domains’ mean scores. It stands in where there is no bank. Its range shows how far it moves with the mix of tasks, and is not a confidence interval.",
  "Strict pass": "The share of scores that are exactly 1, with its Wilson 95% interval.",
  "Per task":
    "Each task counts once, however often it was taken, so a rerun of a few tasks does not tilt strict pass, time, tokens or cost.",
  Recommended:
    "The cheapest configuration that is shown to be within 5 points of the best mean score, and to cost no more than the best. With too few results, none is named.",
  "Tied for best":
    "Ranks go by mean task score. No other configuration is shown to be better by the test on the Compare page. A tie is not proof of equality: one run of 72 tasks misses differences of under about 14 points.",
  Alarms:
    "Each configuration’s score, output tokens, time and invalid cells are watched against their own past, and so is the score of each model’s configurations together. An alarm stays on while the new level holds. A strong one has passed a threshold that allows for watching the whole matrix.",
  "Time and cost":
    "Neither changes a score. The runner observes time, and the provider reports tokens. Cost is those tokens at API prices: an estimate, not a subscription’s bill.",
  Evidence:
    "A runner signs the work, a verifier grades it again, and a publisher releases it. That shows that the scores follow from the stored work. It cannot show which model did the work.",
};
const RATES = { input: "Input", cached_input: "Cached input", cache_write_input: "Cache write", output: "Output" };
const MICRO = 1e6;

export function Method(): ReactNode {
  const { source, newest, status } = useScope();
  if (newest === null) return <Page method={source === "official" ? status.instance?.method : null} prices={{}} />;
  return (
    <Load request={requests.scores(source, newest)} what="the method">
      {({ run, conclusion }) => (
        <Provenance value={{ class: run.class }}>
          {run.class === "synthetic" && <Synthetic />}
          <Page method={run.method} prices={conclusion?.prices ?? {}} />
        </Provenance>
      )}
    </Load>
  );
}

function Page({
  method,
  prices,
}: {
  method?: Schemas["Method"] | null;
  prices: Schemas["Conclusion"]["prices"];
}): ReactNode {
  const rows = Object.entries(prices);
  const rates = Object.entries(RATES) as [keyof typeof RATES, string][];
  const flat = ([model, price]: (typeof rows)[number]): Flat => ({
    model,
    date: price.date,
    ...Object.fromEntries(rates.map(([key]) => [`${key}_usd`, price[key] / MICRO])),
  });
  const long = ({ long_context: it }: Schemas["Price"]): string =>
    it
      ? `Above ${whole(it.above_tokens)} tokens: ${it.input_percent}% on input, ${it.output_percent}% on output`
      : "The same";
  return (
    <>
      <h1>Method</h1>
      <Panel title="What the numbers mean">
        <dl className="terms">
          {Object.entries(TERMS).map(([term, meaning]) => (
            <div key={term}>
              <dt>{term}</dt>
              <dd>{meaning}</dd>
            </div>
          ))}
        </dl>
      </Panel>
      <Panel
        title="Versions"
        note="Published evidence with another tuple never shares a ranking or a trend line with this. A project’s history keeps each task’s results for as long as that task is unchanged."
        download={method ? () => [method] : undefined}
      >
        <Facts
          items={[
            ["Corpus", method ? <code key="digest">{method.corpus}</code> : UNKNOWN],
            ["Task scorer", whole(method?.task_scorer)],
            ["Aggregate scorer", whole(method?.aggregate_scorer)],
            ["Measurement", whole(method?.measurement)],
          ]}
        />
      </Panel>
      <Panel
        title="Prices"
        note="US dollars for a million tokens, as the current run recorded them."
        download={rows.length > 0 ? () => rows.map(flat) : undefined}
      >
        {rows.length === 0 ? (
          <Empty title="Prices are unavailable" />
        ) : (
          <Table
            label="Prices"
            rows={rows}
            columns={[
              { heading: "Model", kind: "name", show: ([model]) => model },
              ...rates.map(([key, heading]) => ({
                heading,
                show: ([, price]: (typeof rows)[number]) =>
                  (price[key] / MICRO).toLocaleString("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 6 }),
              })),
              { heading: "Long requests", kind: "text", show: ([, price]) => long(price) },
              { heading: "As of", show: ([, price]) => price.date ?? UNKNOWN },
            ]}
          />
        )}
      </Panel>
    </>
  );
}
