import type { components, paths } from "./schema";

export type Schemas = components["schemas"];
export type Config = Schemas["ConfigResult"];
export type Cell = Schemas["CellRow"];
export type Run = Schemas["RunSummary"];
export type Listing = Schemas["Listing"];

/** What a route answers. */
export type Reply<Path extends keyof paths> = paths[Path] extends {
  get: { responses: { 200: { content: { "application/json": infer Body } } } };
}
  ? Body
  : never;
