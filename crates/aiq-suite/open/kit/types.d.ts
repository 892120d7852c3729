type Random = import("./random.mjs").Random;
type Level = 1 | 2 | 3 | 4 | 5;
/** Rows by the name of their table. */
type Tables = Record<string, any[]>;
/** Texts by their path in the workspace. */
type Files = Record<string, string>;

interface Submission {
  /** Calls an export. Arguments and result pass as JSON, and a call that throws gives null. */
  call(name: string, ...parts: unknown[]): any;
  /** The whole file, where the entry is no module. */
  text: string;
  /** A second copy, which shares no state with this one. */
  another(): Promise<Submission>;
}

interface Faults {
  count: number;
  first?: string;
  printers: (() => string)[];
}

interface Verdict {
  figure: number;
  [detail: string]: unknown;
}

/** A task's `judge.mjs`, which the agent can read. */
interface Judge {
  entry: string;
  better: "higher" | "lower";
  judge(submission: Submission, tables: Tables): Verdict | Promise<Verdict>;
}

/** A task's `process.mjs`, which stays out of the corpus. */
interface Process<World = any> {
  title: string;
  /** The hidden structure of one instance. */
  world(random: Random, level: Level): World;
  draw(world: World, random: Random, part: "sample" | "hidden"): Tables;
  /** What the reference imports from `known.mjs`. Left out, it is the world. */
  known?(world: World): object;
  /** Where the entry is no module: the three texts, in place of the three programs. */
  texts?(world: World, sample: Tables, effort: number): Record<"start" | "textbook" | "reference", string>;
}
