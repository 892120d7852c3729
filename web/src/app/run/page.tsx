import type { Metadata } from "next";
import type { ReactNode } from "react";

import { Frame } from "@/frame/Frame";
import { RunView } from "@/views/runs/RunView";

export const metadata: Metadata = { title: "Run · AIQ" };

export default function Page(): ReactNode {
  return (
    <Frame page="runs">
      <RunView />
    </Frame>
  );
}
