import { type ReactNode, useState } from "react";

import { words } from "@/ui/format";

import { THEME_CHANGED, THEME_KEY, THEMES } from "./theme";

export function ThemeChoice(): ReactNode {
  const [theme, setTheme] = useState(() => localStorage.getItem(THEME_KEY) ?? "system");
  const choose = (chosen: string): void => {
    localStorage.setItem(THEME_KEY, chosen);
    setTheme(chosen);
    dispatchEvent(new Event(THEME_CHANGED));
  };
  return (
    <select aria-label="Theme" value={theme} onChange={(event) => choose(event.target.value)}>
      {THEMES.map((option) => (
        <option key={option} value={option}>
          {words(option)} theme
        </option>
      ))}
    </select>
  );
}
