const OTHER = { buy: "sell", sell: "buy" };
const SIGN = { buy: 1, sell: -1 };

function rest(orders, order) {
  const ahead = orders.findLastIndex((it) => SIGN[order.side] * (it.price - order.price) >= 0);
  orders.splice(ahead + 1, 0, { ...order, shown: Math.min(order.peak ?? Infinity, order.qty) });
}

/** Matches against a copy of the other side, so that the caller can discard the result. */
function match(order, resting) {
  const result = { makers: [...resting], events: [], left: order.qty, blocked: false };
  const { makers, events } = result;
  while (result.left > 0 && makers.length > 0 && SIGN[order.side] * (order.price - makers[0].price) >= 0) {
    const maker = { ...makers[0] };
    if (maker.owner === order.owner) {
      // #if CANCELS_RESTING
      events.push(["cancel", maker.id, makers.shift().qty]);
      // #else
      result.blocked = true;
      // #end
      if (result.blocked) break;
      continue;
    }
    const qty = Math.min(result.left, maker.shown);
    events.push(["trade", order.id, maker.id, maker.price, qty, Math.ceil((maker.price * qty * __FEE__) / 10_000)]);
    result.left -= qty;
    maker.qty -= qty;
    maker.shown -= qty;
    makers.shift();
    if (maker.shown > 0) makers.unshift(maker);
    else if (maker.qty > 0) rest(makers, maker);
  }
  return result;
}

export class Book {
  #lists = { buy: [], sell: [], dormant: [] };

  submit(request) {
    const queue = [];
    (request.stop === undefined ? queue : this.#lists.dormant).push({ ...request });
    const all = [];
    for (const order of queue) {
      const events = this.#execute(order);
      for (const [kind, , , price] of events) if (kind === "trade") queue.push(...this.#wake(price));
      all.push(...events);
    }
    return all;
  }

  cancel(id) {
    const [list, order] = this.#find(id);
    return order ? [["cancel", id, list.splice(list.indexOf(order), 1)[0].qty]] : [["unknown", id]];
  }

  amend(id, price, qty) {
    const [list, order] = this.#find(id);
    if (!order) return [["unknown", id]];
    if (list === this.#lists.dormant || (price === order.price && qty <= order.qty)) {
      Object.assign(order, { price, qty, shown: Math.min(order.shown ?? 0, qty) });
      return [];
    }
    this.cancel(id);
    return this.submit({ ...order, price, qty, stop: undefined });
  }

  depth(side) {
    const levels = new Map();
    for (const { price, shown } of this.#lists[side]) levels.set(price, (levels.get(price) ?? 0) + shown);
    return [...levels];
  }

  #find(id) {
    return Object.values(this.#lists).map((list) => [list, list.find((it) => it.id === id)]).find((it) => it[1]) ?? [];
  }

  #execute(order) {
    const { makers, events, left, blocked } = match(order, this.#lists[OTHER[order.side]]);
    if (left > 0 && order.tif === "fok") return [["cancel", order.id, order.qty]];
    this.#lists[OTHER[order.side]] = makers;
    if (left > 0 && (blocked || order.tif)) events.push(["cancel", order.id, left]);
    else if (left > 0) rest(this.#lists[order.side], { ...order, qty: left });
    return events;
  }

  #wake(price) {
    const woken = this.#lists.dormant.filter((order) => SIGN[order.side] * (price - order.stop) >= 0);
    this.#lists.dormant = this.#lists.dormant.filter((order) => !woken.includes(order));
    // #if NEWEST_FIRST
    woken.reverse();
    // #end
    return woken;
  }
}
