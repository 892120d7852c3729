const OTHER = { buy: "sell", sell: "buy" };
const SIGN = { buy: 1, sell: -1 };

export class Book {
  // Each side is best price first, and oldest first within a price.
  #sides = { buy: [], sell: [] };

  submit(request) {
    const order = { ...request };
    const makers = this.#sides[OTHER[order.side]];
    const events = [];
    while (order.qty > 0 && makers.length > 0 && SIGN[order.side] * (order.price - makers[0].price) >= 0) {
      const qty = Math.min(order.qty, makers[0].qty);
      events.push(["trade", order.id, makers[0].id, makers[0].price, qty, 0]);
      order.qty -= qty;
      makers[0].qty -= qty;
      if (makers[0].qty === 0) makers.shift();
    }
    if (order.qty > 0) this.#rest(order);
    return events;
  }

  cancel(id) {
    for (const orders of Object.values(this.#sides)) {
      const at = orders.findIndex((order) => order.id === id);
      if (at >= 0) return [["cancel", id, orders.splice(at, 1)[0].qty]];
    }
    return [["unknown", id]];
  }

  depth(side) {
    const levels = new Map();
    for (const { price, qty } of this.#sides[side]) levels.set(price, (levels.get(price) ?? 0) + qty);
    return [...levels];
  }

  #rest(order) {
    const orders = this.#sides[order.side];
    const ahead = orders.findLastIndex((it) => SIGN[order.side] * (it.price - order.price) >= 0);
    orders.splice(ahead + 1, 0, order);
  }
}
