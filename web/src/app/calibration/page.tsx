import type { Metadata } from "next";
import type { ReactNode } from "react";

import { Frame } from "@/frame/Frame";
import { Calibration } from "@/views/calibration/Calibration";

export const metadata: Metadata = { title: "Calibration · AIQ" };

export default function Page(): ReactNode {
  return (
    <Frame page="calibration">
      <Calibration />
    </Frame>
  );
}
