import { type ReactNode, useRef, useState } from "react";
import useSWRImmutable from "swr/immutable";

import * as requests from "@/api/requests";
import type { Schemas } from "@/api/types";
import { Select } from "@/ui/Choice";
import { counted, whole } from "@/ui/format";
import { Load } from "@/ui/Load";
import { Empty } from "@/ui/Notice";
import { useChoice } from "@/ui/query";

import { expand, summarise } from "./event";

type Line = Schemas["Line"];

const STREAMS = [
  ["stdout", "standard output"],
  ["log", "the agent’s log"],
  ["stderr", "standard error"],
] as const;
const ROW_PX = 24;
const VISIBLE = 16;
const BLOCK = 100;
/** Browsers limit an element's height, so beyond this a pixel of scrolling passes more lines. */
const TALLEST_PX = 15_000_000;
/** Blocks are fetched once the scrolling has been in them this long. */
const SETTLE_MS = 40;

export function Transcripts({ run, attempts }: { run: string; attempts: Schemas["AttemptDetail"][] }): ReactNode {
  const ofAttempt = (attempt: Schemas["AttemptDetail"], index: number): [string, Schemas["Excerpt"]][] =>
    STREAMS.flatMap(([key, name]) => (attempt[key]?.bytes ? [[`Attempt ${index + 1}: ${name}`, attempt[key]]] : []));
  const streams = new Map(attempts.map(ofAttempt).reverse().flat());
  const name = useChoice("stream", [...streams.keys()], [...streams.keys()][0] ?? "");
  const stream = streams.get(name);
  if (!stream) return <Empty title="The agent wrote nothing" />;
  return (
    <Load request={requests.lines(run, stream.digest, 0, BLOCK)} what="the transcript">
      {({ total }) => (
        <>
          <Lines key={stream.digest} run={run} digest={stream.digest} total={total}>
            <Select label="Stream" name="stream" value={name} options={[...streams.keys()]} />
          </Lines>
          <p className="note">
            The whole stream is in <code>{stream.file}</code>
          </p>
        </>
      )}
    </Load>
  );
}

interface Source {
  run: string;
  digest: string;
}

function useBlock({ run, digest }: Source, block: number): Line[] | Error | undefined {
  const { key, send } = requests.lines(run, digest, block * BLOCK, BLOCK);
  const { data, error } = useSWRImmutable<Schemas["Lines"], Error>(key, send);
  return data?.items ?? error;
}

/** Holds only the rows in view, so its length does not matter. */
function Lines({ total, children, ...source }: Source & { total: number; children: ReactNode }): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const timer = useRef<number>(undefined);
  const [first, setFirst] = useState(0);
  const [block, setBlock] = useState(0);
  const [chosen, setChosen] = useState<[number, Line]>();
  const blocks = [useBlock(source, block), useBlock(source, block + 1)];

  const shown = Math.min(total, VISIBLE);
  const pxPerLine = Math.min(ROW_PX, TALLEST_PX / total);
  const scrolled = (top: number): void => {
    const line = Math.min(total - shown, Math.max(0, Math.round(top / pxPerLine)));
    setFirst(line);
    clearTimeout(timer.current);
    const settle = (): void => setBlock(Math.floor(Math.max(0, line - BLOCK / 2) / BLOCK));
    if (Math.abs(line - first) < BLOCK) settle();
    else timer.current = window.setTimeout(settle, SETTLE_MS);
  };
  const row = (number: number): ReactNode => {
    const held = blocks[Math.floor(number / BLOCK) - block];
    const line = held instanceof Error ? undefined : held?.[number % BLOCK];
    const { kind, text } = summarise(
      line?.text ?? (held instanceof Error ? `Could not load it: ${held.message}` : "…"),
    );
    return (
      <button key={number} aria-pressed={chosen?.[0] === number} onClick={() => line && setChosen([number, line])}>
        <span className="number">{number + 1}</span>
        {kind && <span className="kind">{kind}</span>}
        <span>{text}</span>
      </button>
    );
  };
  return (
    <>
      <div className="fields">
        {children}
        <label className="field">
          <span>Go to line, of {whole(total)}</span>
          <input
            type="number"
            min={1}
            max={total}
            onChange={(event) => box.current?.scrollTo(0, (Number(event.target.value) - 1) * pxPerLine)}
          />
        </label>
      </div>
      <div
        ref={box}
        className="lines"
        role="region"
        aria-label="Transcript"
        tabIndex={0}
        style={{ height: shown * ROW_PX }}
        onScroll={(event) => scrolled(event.currentTarget.scrollTop)}
      >
        <div style={{ height: (total - shown) * pxPerLine + shown * ROW_PX }}>
          <div className="window">{Array.from({ length: shown }, (_, index) => row(first + index))}</div>
        </div>
      </div>
      {chosen && (
        <section>
          <h3>
            Line {whole(chosen[0] + 1)}{" "}
            {chosen[1].cut > 0 && <span className="faint">without its last {counted(chosen[1].cut, "byte")}</span>}
          </h3>
          <pre>{expand(chosen[1].text)}</pre>
        </section>
      )}
    </>
  );
}
