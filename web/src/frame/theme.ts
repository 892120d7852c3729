export const THEMES = ["system", "light", "dark"] as const;
export const THEME_KEY = "aiq-theme";
export const THEME_CHANGED = "aiq-theme";

/** Runs before the first paint. It keeps `data-theme` on the root at `light` or `dark`. */
export const THEME_SCRIPT = `{
const dark = matchMedia("(prefers-color-scheme: dark)");
const apply = () => {
  const chosen = localStorage.getItem("${THEME_KEY}") ?? "system";
  document.documentElement.dataset.theme = chosen === "system" ? (dark.matches ? "dark" : "light") : chosen;
};
addEventListener("${THEME_CHANGED}", apply);
dark.addEventListener("change", () => dispatchEvent(new Event("${THEME_CHANGED}")));
apply();
}`;
