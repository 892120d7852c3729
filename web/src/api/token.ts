// The token that opens a local run's cells. It arrives in the link's fragment.

const KEY = "aiq-token";

/** Moves the token out of the address, so that a shared link never holds it. */
export function takeToken(): void {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return;
  localStorage.setItem(KEY, token);
  history.replaceState(history.state, "", location.pathname + location.search);
}

export function token(): string | null {
  return localStorage.getItem(KEY);
}
