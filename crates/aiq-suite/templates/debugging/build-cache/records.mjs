export class Records {
  #revision = 0;
  #byTarget;

  constructor(saved = []) {
    this.#byTarget = new Map(saved.map(([target, record]) => [target, { ...record, confirmed: -1 }]));
  }

  advance() {
    this.#revision += 1;
  }

  get(target) {
    return this.#byTarget.get(target);
  }

  isCurrent(record) {
    return record.confirmed === this.#revision;
  }

  confirm(record) {
    record.confirmed = this.#revision;
  }

  put(target, calls, outcome) {
    this.#byTarget.set(target, { calls, outcome, confirmed: this.#revision });
  }

  save() {
    return structuredClone([...this.#byTarget]);
  }
}
