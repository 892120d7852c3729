import type { ReactNode } from "react";

import * as requests from "@/api/requests";
import type { Schemas } from "@/api/types";
import type { Scores } from "@/frame/Chosen";
import { useScope } from "@/frame/scope";
import { cost, counted, moment, points, range, UNKNOWN } from "@/ui/format";
import { Load } from "@/ui/Load";

import { byUrgency, change, subject } from "../alarms";

const MOST_ALARMS = 2;

export function Conclusion({ scores: { run, standings } }: { scores: Scores }): ReactNode {
  const { source, newest } = useScope();
  const best = standings?.best ?? [];
  const recommendation = standings?.recommendation;
  const ranking = best.length === 0 ? "No configuration can be ranked." : `${best[0]} ranks first.`;
  return (
    <>
      <h1 className="conclusion">{recommendation?.verdict ?? ranking}</h1>
      <div className="cards">
        {recommendation && <RecommendationCard recommendation={recommendation} />}
        <Card title={best.length > 1 ? "Tied for best" : "Best"}>
          <ul className="chips">
            {best.map((id) => (
              <li key={id}>{id}</li>
            ))}
          </ul>
          {best.length === 0 && <p>Only a configuration with a score in every cell is ranked.</p>}
          {best.length > 1 && (
            <p className="faint">None is shown to be better than these, which does not make them equal.</p>
          )}
        </Card>
        {(run === null || run === newest) && (
          <Load request={requests.alarms(source)} what="alarms">
            {({ drift }) => <AlarmCard drift={drift} />}
          </Load>
        )}
      </div>
    </>
  );
}

function RecommendationCard({ recommendation }: { recommendation: Schemas["Recommendation"] }): ReactNode {
  const { config, outcome, candidates, ruled_out, more_cells, more_cost_usd, notes } = recommendation;
  const shown = candidates.find(({ id }) => id === config) ?? candidates[0];
  if (!shown) return null;
  const dollars = (usd: number | null): string => cost(usd === null ? null : [usd, usd]);
  return (
    <Card title={config === null ? "Highest score so far" : "Recommended"}>
      <p className="answer">{shown.id}</p>
      <p>
        Mean score {points(shown.mean)} ({range(shown.low, shown.high)})
      </p>
      {shown.cost_per_task_usd !== null && (
        <p>
          {dollars(shown.cost_per_task_usd)} per task, {dollars(shown.cost_per_solved_task_usd)} per solved task
        </p>
      )}
      {outcome === "undecided" && more_cells !== null && (
        <p>
          About {counted(more_cells, "more cell")}
          {more_cost_usd !== null && ` (${dollars(more_cost_usd)})`} would settle it:{" "}
          <code>aiq run --until-decided</code>
        </p>
      )}
      {ruled_out.length > 0 && (
        <p className="faint" title={ruled_out.join(", ")}>
          {ruled_out.length} of {candidates.length} ruled out.
        </p>
      )}
      {notes.map((note) => (
        <p key={note} className="faint">
          {note}
        </p>
      ))}
    </Card>
  );
}

function AlarmCard({ drift }: { drift: Schemas["Alarms"] | null }): ReactNode {
  const { link } = useScope();
  const standing = byUrgency(drift?.alarms ?? []).filter((alarm) => alarm.standing);
  const shown = standing.filter((alarm) => alarm.strong).slice(0, MOST_ALARMS);
  const others = standing.length - shown.length;
  const calm = drift ? (others > 0 ? "No strong alarm is on" : "No alarm is on") : UNKNOWN;
  return (
    <Card title="Alarms" isAlarm={shown.length > 0}>
      {shown.length === 0 && <p className="answer">{calm}</p>}
      {shown.map((alarm, index) => (
        <div key={index}>
          <p className="answer">
            <a href={link("trends", { config: alarm.config })}>{subject(alarm)}</a>
          </p>
          <p>
            {change(alarm)} since {moment(drift?.times[alarm.start])}
          </p>
        </div>
      ))}
      {others > 0 && (
        <p className="faint">
          <a href={link("trends")}>{counted(others, standing[shown.length]?.strong ? "more alarm" : "weak alarm")}</a>
        </p>
      )}
      {drift?.configs.some((config) => !config.established) && (
        <p className="faint">With so short a history, even a large change can go unnoticed.</p>
      )}
    </Card>
  );
}

function Card({ title, isAlarm, children }: { title: string; isAlarm?: boolean; children: ReactNode }): ReactNode {
  return (
    <section className={isAlarm ? "card alarmed" : "card"} aria-label={title}>
      <h2>{isAlarm ? "Alarm on" : title}</h2>
      {children}
    </section>
  );
}
