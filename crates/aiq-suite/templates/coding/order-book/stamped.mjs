const signed = (order, price) => (order.side === "buy" ? price : -price);

/** One unordered table of orders with time stamps. Fill-or-kill is decided by arithmetic, before anything trades. */
export class Book {
  orders = new Map();
  clock = 0;

  queue(side) {
    const resting = [...this.orders.values()].filter((order) => order.side === side && order.shown > 0);
    return resting.sort((one, other) => signed(one, other.price - one.price) || one.stamp - other.stamp);
  }

  reach(order) {
    return this.queue(order.side === "buy" ? "sell" : "buy").filter((it) => signed(order, order.price - it.price) >= 0);
  }

  fillable(order) {
    const makers = this.reach(order);
    // #if !CANCELS_RESTING
    const own = makers.findIndex((it) => it.owner === order.owner);
    const share = (it) => (it.price === makers[own].price ? it.shown : it.qty);
    if (own >= 0) return makers.slice(0, own).reduce((sum, it) => sum + share(it), 0);
    // #end
    return makers.reduce((sum, it) => sum + (it.owner === order.owner ? 0 : it.qty), 0);
  }

  show(order) {
    this.clock += 1;
    Object.assign(order, { stamp: this.clock, shown: Math.min(order.peak || order.qty, order.qty) });
    if (order.qty === 0) this.orders.delete(order.id);
  }

  submit(request) {
    const order = { ...request, shown: 0 };
    this.orders.set(order.id, order);
    return order.stop ? [] : this.run([order]);
  }

  run(waiting) {
    if (waiting.length === 0) return [];
    const order = waiting.shift();
    const events = [];
    let killed = order.tif === "fok" && this.fillable(order) < order.qty;
    for (let [maker] = this.reach(order); maker && order.qty > 0 && !killed; [maker] = this.reach(order)) {
      if (maker.owner === order.owner) {
        // #if CANCELS_RESTING
        events.push(...this.cancel(maker.id));
        // #else
        killed = true;
        // #end
        continue;
      }
      const qty = Math.min(order.qty, maker.shown);
      events.push(["trade", order.id, maker.id, maker.price, qty, Math.floor((maker.price * qty * __FEE__ + 9999) / 1e4)]);
      for (const party of [order, maker]) party.qty -= qty;
      maker.shown -= qty;
      if (maker.shown === 0) this.show(maker);
      const woken = [...this.orders.values()].filter((it) => it.stop && signed(it, maker.price - it.stop) >= 0);
      for (const it of woken) delete it.stop;
      // #if NEWEST_FIRST
      woken.reverse();
      // #end
      waiting.push(...woken);
    }
    killed ||= Boolean(order.tif);
    if (killed && order.qty > 0) events.push(...this.cancel(order.id));
    else this.show(order);
    return [...events, ...this.run(waiting)];
  }

  cancel(id) {
    const order = this.orders.get(id);
    return [this.orders.delete(id) ? ["cancel", id, order.qty] : ["unknown", id]];
  }

  amend(id, price, qty) {
    const order = this.orders.get(id);
    if (!order) return [["unknown", id]];
    const stays = order.stop || (order.price === price && order.qty >= qty);
    Object.assign(order, { price, qty, shown: stays ? Math.min(order.shown, qty) : 0 });
    return stays ? [] : this.run([order]);
  }

  depth(side) {
    const orders = this.queue(side);
    const total = (price) => orders.reduce((sum, it) => sum + (it.price === price ? it.shown : 0), 0);
    return [...new Set(orders.map((it) => it.price))].map((price) => [price, total(price)]);
  }
}
