import { getEventListeners } from "node:events";
import { input, load, reportEach } from "./harness.mjs";

await reportEach(input("sessions.json"), async ({ max, events }) => {
  const { Pool } = await load("src/pool.mjs");
  const [dials, connections, requests, seen] = [[], [], [], []];
  const [timers, idle] = [new Set(), new Set()];
  let now = 0;
  const host = {
    connect: (callback) => void seen.push(`dial c${dials.push(callback) - 1}`),
    close(connection) {
      seen.push(`close c${connection.id}`);
      idle.delete(connection);
    },
    now: () => now,
    setTimer(callback, ms) {
      const timer = { callback, at: now + ms };
      timers.add(timer);
      return timer;
    },
    clearTimer: (timer) => void timers.delete(timer),
  };
  const pool = new Pool(host, max);

  function acquire(id, controller = new AbortController()) {
    requests[id] = { controller, answered: false };
    pool.acquire(controller.signal, (error, lease) => {
      Object.assign(requests[id], { answered: true, lease });
      idle.delete(lease?.connection);
      seen.push(`r${id} ${error ? error.code : `c${lease.connection.id}`}`);
    });
  }
  function release(id, ...broken) {
    idle.add(requests[id].lease.connection);
    requests[id].lease.release(...broken);
  }
  const actions = {
    acquire,
    late(id) {
      const controller = new AbortController();
      controller.abort();
      acquire(id, controller);
    },
    connect(id) {
      connections[id] = { id };
      idle.add(connections[id]);
      dials[id](null, connections[id]);
    },
    refuse: (id) => dials[id](new Error("connection refused")),
    release,
    break: (id) => release(id, true),
    again: (id) => requests[id].lease.release(),
    abort: (id) => requests[id].controller.abort(),
    lose: (id) => pool.lost(connections[id]),
    close: () => pool.close(),
    wait(ms) {
      const until = now + ms;
      for (let fired = 0; fired < 1000; fired += 1) {
        const [timer] = [...timers].filter(({ at }) => at <= until).sort((one, other) => one.at - other.at);
        if (!timer) break;
        timers.delete(timer);
        now = Math.max(now, timer.at);
        timer.callback();
      }
      now = until;
    },
  };
  return events.map(([event, subject]) => {
    actions[event](subject);
    const answered = requests.filter((request) => request.answered);
    if (timers.size > requests.length - answered.length + idle.size) seen.push("a stray timer");
    if (answered.some((it) => getEventListeners(it.controller.signal, "abort").length > 0)) seen.push("a stray listener");
    return seen.splice(0).sort().join(", ");
  });
});
