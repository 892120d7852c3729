// Backs off exponentially, with the base and the number of retries that are cheapest if outage lengths have a heavy
// tail and a standby works half of the time.
const MEDIAN_SECONDS = 8;
const LASTING = 0.2;
const STANDBY = 0.5;

const stillDown = (seconds) => LASTING + (1 - LASTING) / (1 + seconds / MEDIAN_SECONDS);

export function plan({ delay_cost, failover_cost, loss }) {
  const ending = Math.min(loss, failover_cost + (1 - STANDBY) * loss);
  let best = { cost: ending, base: 0, retries: 0 };
  for (const base of [0.5, 1, 2, 3, 4, 6, 8]) {
    let spent = 0;
    let waited = 0;
    for (let retries = 1, wait = base; retries <= 7; retries++, wait *= 2) {
      spent += stillDown(waited) * (1 + wait * delay_cost);
      waited += wait;
      const cost = spent + stillDown(waited) * ending;
      if (cost < best.cost) best = { cost, base, retries };
    }
  }
  const steps = Array.from({ length: best.retries }, (_, at) => best.base * 2 ** at);
  return ending < loss ? [...steps, "failover"] : steps;
}
