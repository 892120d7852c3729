import { createContext, type ReactNode, useContext } from "react";

/** One line of a download: unrounded values, with null for what is unknown. */
export type Flat = Record<string, string | number | boolean | null | undefined>;

/** What every line of a download says of where it came from, so that simulated figures stay marked. */
export const Provenance = createContext<Flat>({});

function save(name: string, type: string, text: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function Downloads({ title, rows }: { title: string; rows: () => Flat[] }): ReactNode {
  const provenance = useContext(Provenance);
  const name = `aiq-${title.toLowerCase().replace(/[^a-z0-9]+/g, "-")}`;
  const marked = (): Flat[] => rows().map((row) => ({ ...row, ...provenance }));
  const csv = async (): Promise<void> => {
    const { unparse } = await import("papaparse");
    save(`${name}.csv`, "text/csv", `\ufeff${unparse(marked(), { escapeFormulae: /^[=+\-@\t\r]/ })}\r\n`);
  };
  const json = (): void =>
    save(
      `${name}.json`,
      "application/json",
      JSON.stringify(marked(), (_, value: unknown) => value ?? null, 2),
    );
  return (
    <div className="downloads">
      <button onClick={csv} aria-label={`Download CSV of ${title}`}>
        CSV
      </button>
      <button onClick={json} aria-label={`Download JSON of ${title}`}>
        JSON
      </button>
    </div>
  );
}
