import type { ReactNode } from "react";

interface Props {
  title: string;
  children?: ReactNode;
}

/** Stands in for a view that has nothing to show, and says what would fill it. */
export function Empty({ title, children }: Props): ReactNode {
  return (
    <div className="empty">
      <p className="empty-title">{title}</p>
      {children}
    </div>
  );
}

export function Notice({ title, tone, children }: Props & { tone: "info" | "warning" | "error" }): ReactNode {
  return (
    <div className={`notice ${tone}`} role={tone === "error" ? "alert" : "note"}>
      <strong>{title}</strong> {children}
    </div>
  );
}
