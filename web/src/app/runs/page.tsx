import type { Metadata } from "next";
import type { ReactNode } from "react";

import { Frame } from "@/frame/Frame";
import { Archive } from "@/views/runs/Archive";

export const metadata: Metadata = { title: "Runs · AIQ" };

export default function Page(): ReactNode {
  return (
    <Frame page="runs">
      <Archive />
    </Frame>
  );
}
