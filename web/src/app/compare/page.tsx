import type { Metadata } from "next";
import type { ReactNode } from "react";

import { Frame } from "@/frame/Frame";
import { Compare } from "@/views/compare/Compare";

export const metadata: Metadata = { title: "Compare · AIQ" };

export default function Page(): ReactNode {
  return (
    <Frame page="compare">
      <Compare />
    </Frame>
  );
}
