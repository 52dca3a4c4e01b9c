// Remembers the last result of some work, for as long as its inputs are the same objects.

export class Memo {
  constructor() {
    this.inputs = null;
    this.result = null;
  }

  get(inputs, work) {
    if (!this.inputs || inputs.some((input, at) => input !== this.inputs[at])) {
      this.result = work();
      this.inputs = inputs;
    }
    return this.result;
  }
}
