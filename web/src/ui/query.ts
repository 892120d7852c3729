// The address holds every choice on a page, so that any view can be shared.
import { useSyncExternalStore } from "react";

const CHANGED = "aiq-query";

function subscribe(listener: () => void): () => void {
  addEventListener(CHANGED, listener);
  return () => removeEventListener(CHANGED, listener);
}

export function setQuery(key: string, value: string | undefined): void {
  const address = new URL(location.href);
  if (value === undefined) address.searchParams.delete(key);
  else address.searchParams.set(key, value);
  history.replaceState(history.state, "", address);
  dispatchEvent(new Event(CHANGED));
}

export function useQuery(key: string): string | undefined {
  return useSyncExternalStore(subscribe, () => new URLSearchParams(location.search).get(key) ?? undefined);
}

/** The address's value if it is one of the options, or else the usual one. */
export function useChoice<Value extends string>(key: string, options: readonly Value[], usual: Value): Value {
  const value = useQuery(key);
  return options.find((option) => option === value) ?? usual;
}
