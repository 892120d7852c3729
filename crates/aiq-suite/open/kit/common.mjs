// Small tools and word lists for the processes.

/** @type {<T>(count: number, make: (at: number) => T) => T[]} */
export const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

/** @param {number[]} numbers */
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** @param {number} number */
export const round = (number, places = 2) => Math.round(number * 10 ** places) / 10 ** places;

/** @type {<T>(level: Level, values: [T, T, T, T, T]) => T} */
export const byLevel = (level, values) => values[level - 1];

/** @param {string} text */
export const list = (text) => text.trim().split(/\s+/);

export const SERVICES = list(`
  accounts alerts archive audit auth billing bookings carts catalog checkout comments coupons delivery exports feeds
  fraud gateway geo imports inbox inventory invoices ledger loyalty mailer media metrics orders payments payouts pricing
  profiles quotes ratings refunds reports returns routing search sessions shipping stock support taxes tenants tracking
  uploads wallet`);

export const PLACES = list(`
  amsterdam ashburn athens austin bogota cairo chennai chicago dallas denver dublin frankfurt helsinki jakarta lagos lima
  lisbon london madrid manila milan montreal mumbai nairobi osaka oslo paris perth prague santiago seattle seoul
  singapore stockholm sydney taipei tokyo toronto vienna warsaw`);
