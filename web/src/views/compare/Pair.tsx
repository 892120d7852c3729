import type { ReactNode } from "react";

import { isCopy } from "@/api/address";
import * as requests from "@/api/requests";
import type { Schemas } from "@/api/types";
import type { Scores } from "@/frame/Chosen";
import { useScope } from "@/frame/scope";
import { Select } from "@/ui/Choice";
import { Downloads } from "@/ui/Downloads";
import { chance, counted, hundredths, points, range, signed, UNKNOWN, words } from "@/ui/format";
import { Load } from "@/ui/Load";
import { Empty } from "@/ui/Notice";
import { Facts, Panel } from "@/ui/Panel";
import { useChoice } from "@/ui/query";
import { Table } from "@/ui/Table";

import { byRank } from "../headline";

const DIFFERING = "Tasks that differ";

/** At first it sets the leader against the recommended configuration, or else the runner-up. */
export function Pair({ scores: { run, configs, standings } }: { scores: Scores }): ReactNode {
  const { source, newest } = useScope();
  const ids = byRank(configs).map((config) => config.id);
  const a = useChoice("a", ids, ids[0] ?? "");
  const b = useChoice("b", ids, [standings?.recommendation?.config, ...ids].find((id) => id && id !== a) ?? a);
  const position = (id: string): number => configs.findIndex((config) => config.id === id);
  return (
    <Panel
      title="Is A better than B?"
      note="The test pairs the two by task. Differences are A less B, in points of mean task score. "
    >
      <div className="fields">
        <Select label="Configuration A" name="a" value={a} options={ids} />
        <Select label="Configuration B" name="b" value={b} options={ids} />
      </div>
      {a === b ? (
        <Empty title="Choose two different configurations" />
      ) : isCopy() && run !== null && run !== newest ? (
        <Empty title="This copy has no paired verdicts for earlier runs" />
      ) : (
        <Load request={requests.comparison(source, run, position(a), position(b))} what="the comparison">
          {({ result, obstacle }) =>
            result ? <Verdict comparison={result} /> : <Empty title={words(obstacle ?? UNKNOWN)} />
          }
        </Load>
      )}
    </Panel>
  );
}

function Verdict({ comparison }: { comparison: Schemas["Comparison"] }): ReactNode {
  const { verdict, difference, low, high, p, detectable, over_tasks, more_repeats, a, b, tasks, unpaired_tasks } =
    comparison;
  const lost = comparison.with_lost_cells;
  const about = { config_a: a.id, config_b: b.id, difference, low, high, p };
  return (
    <>
      <p className="verdict">{verdict}</p>
      {comparison.caution && <p className="note">{comparison.caution}</p>}
      <Facts
        items={[
          ["Difference", `${signed(difference)} (${points(a.mean)} − ${points(b.mean)})`],
          ["95%, on these tasks", range(low, high, signed)],
          ["95%, on tasks like these", range(over_tasks?.low, over_tasks?.high, signed)],
          ...(lost ? [["With the lost cells", range(lost.low, lost.high, signed)] as [string, string]] : []),
          ["Test", chance(p)],
          [
            "Smallest that this data finds",
            detectable > 100 ? "none, with so few scores" : `${points(detectable)} points`,
          ],
          ...(more_repeats
            ? [["Would likely settle it", counted(more_repeats, "more repeat")] as [string, string]]
            : []),
        ]}
      />
      {unpaired_tasks.length > 0 && (
        <p className="note">Left out, since only one has a score: {unpaired_tasks.join(", ")}.</p>
      )}
      <header>
        <h3>
          {DIFFERING}: {tasks.length} of {comparison.paired_tasks}
        </h3>
        {tasks.length > 0 && <Downloads title={DIFFERING} rows={() => tasks.map((task) => ({ ...task, ...about }))} />}
      </header>
      {tasks.length > 0 && (
        <Table
          label={DIFFERING}
          rows={tasks}
          columns={[
            { heading: "Task", kind: "name", show: (it) => it.task },
            { heading: "A", show: (it) => (it.a > it.b ? <b>{hundredths(it.a)}</b> : hundredths(it.a)) },
            { heading: "B", show: (it) => (it.b > it.a ? <b>{hundredths(it.b)}</b> : hundredths(it.b)) },
            { heading: "Ahead", kind: "text", show: (it) => (it.a > it.b ? a.id : b.id) },
            { heading: "Domain", kind: "text", show: (it) => it.domain },
          ]}
        />
      )}
    </>
  );
}
