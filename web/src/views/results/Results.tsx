"use client";

import type { ReactNode } from "react";

import { ChosenRun } from "@/frame/ChosenRun";

import { Conclusion } from "./Conclusion";
import { IntervalPlot } from "./IntervalPlot";
import { Leaderboard } from "./Leaderboard";

export function Results(): ReactNode {
  return (
    <ChosenRun page="index" title="Results">
      {(scores) => {
        const best = scores.conclusion?.standings?.best ?? [];
        return (
          <>
            <Conclusion scores={scores} />
            <IntervalPlot configs={scores.configs} best={best} />
            <Leaderboard configs={scores.configs} best={best} />
          </>
        );
      }}
    </ChosenRun>
  );
}
