// Trusts each reading, and fills a gap with the meter's mean so far, scaled by how busy the other meters are.
let history = [];

export function prepare(meters) {
  history = meters.map(({ rated }) => ({ total: rated / 2, count: 1 }));
}

const mean = (id) => history[id].total / history[id].count;

export function estimate({ readings }, ids) {
  let now = 1;
  let usual = 1;
  readings.forEach((reading, id) => {
    if (reading === null) return;
    now += reading;
    usual += mean(id);
    history[id].total += reading;
    history[id].count++;
  });
  return ids.map((id) => readings[id] ?? (mean(id) * now) / usual);
}
