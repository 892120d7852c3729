import type { Metadata } from "next";
import type { ReactNode } from "react";

import { Frame } from "@/frame/Frame";
import { Method } from "@/views/method/Method";

export const metadata: Metadata = { title: "Method · AIQ" };

export default function Page(): ReactNode {
  return (
    <Frame page="method">
      <Method />
    </Frame>
  );
}
