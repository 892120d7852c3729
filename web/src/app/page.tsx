import type { Metadata } from "next";
import type { ReactNode } from "react";

import { Frame } from "@/frame/Frame";
import { Results } from "@/views/results/Results";

export const metadata: Metadata = { title: "Results · AIQ" };

export default function Page(): ReactNode {
  return (
    <Frame page="index">
      <Results />
    </Frame>
  );
}
