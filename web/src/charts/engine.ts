// The parts of ECharts that the workbench uses. They load after the page's text.
import { HeatmapChart, LineChart, ScatterChart } from "echarts/charts";
import {
  GridSimpleComponent,
  MarkLineComponent,
  TooltipComponent,
  VisualMapContinuousComponent,
} from "echarts/components";
import { init, use as register } from "echarts/core";
import { LabelLayout } from "echarts/features";
import { SVGRenderer } from "echarts/renderers";

register([
  HeatmapChart,
  LineChart,
  ScatterChart,
  GridSimpleComponent,
  MarkLineComponent,
  TooltipComponent,
  VisualMapContinuousComponent,
  LabelLayout,
  SVGRenderer,
]);

export { init };
