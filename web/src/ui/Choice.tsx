// Controls that keep their value in the address.
import { type ReactNode, useId } from "react";

import { words } from "./format";
import { setQuery } from "./query";

interface Props {
  label: string;
  /** The key in the address. */
  name: string;
  value: string | undefined;
  options: readonly string[];
}

/** With `any`, it also offers to choose none. */
export function Select({ label, name, value, options, any }: Props & { any?: string }): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <select id={id} value={value ?? ""} onChange={(event) => setQuery(name, event.target.value || undefined)}>
        {any && <option value="">{any}</option>}
        {options.map((option) => (
          <option key={option} value={option}>
            {option}
          </option>
        ))}
      </select>
    </div>
  );
}

export function Segments({ label, name, value, options }: Props): ReactNode {
  return (
    <div className="field" role="group" aria-label={label}>
      <span>{label}</span>
      <div className="segments">
        {options.map((option) => (
          <button key={option} aria-pressed={option === value} onClick={() => setQuery(name, option)}>
            {words(option)}
          </button>
        ))}
      </div>
    </div>
  );
}
