import type { Metadata } from "next";
import type { ReactNode } from "react";

import { Frame } from "@/frame/Frame";
import { Trends } from "@/views/trends/Trends";

export const metadata: Metadata = { title: "Trends · AIQ" };

export default function Page(): ReactNode {
  return (
    <Frame page="trends">
      <Trends />
    </Frame>
  );
}
