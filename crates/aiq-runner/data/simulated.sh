# A simulated agent. It copies out a prepared answer, found by the digest of its prompt, and calls no model.
set -eu
answer="$1/$( (sha256sum 2>/dev/null || shasum -a 256) | cut -c1-64)"
find . -mindepth 1 -delete
cp -R "$answer/workspace/." .
cat "$answer/events" >"$AIQ_EVENTS"
cat "$answer/response"
