// A section with a document of its own. It asks at its own pace, and its failures stay within it.
import { ask, understood } from "./api.js";
import { heading, html, icon, note, show } from "./dom.js";

const RETRY_MS = 2000;

export class Panel {
  #status;
  #answer;
  #trouble;
  #subject;
  #due = 0;
  #asking = false;

  // view(status, answer) gives what stands below the heading, and remark(answer) what stands beside it.
  constructor(options) {
    Object.assign(this, options);
    // A view may leave a fold empty until it is opened.
    document.getElementById(this.id).addEventListener("toggle", () => this.#draw(), true);
  }

  // Asks when its time has come, or when `subject` has changed.
  async follow(status, subject) {
    this.#status = status;
    if (this.#asking || (subject === this.#subject && performance.now() < this.#due)) return;
    [this.#asking, this.#subject] = [true, subject];
    let content;
    try {
      const answer = await ask(this.path);
      content = understood(() => this.view(status, answer));
      [this.#answer, this.#trouble] = [answer, undefined];
    } catch (error) {
      this.#trouble = error.comesLater ? "Waiting for the answer." : `Not known now: ${error.message}.`;
    }
    [this.#asking, this.#due] = [false, performance.now() + (this.#trouble ? RETRY_MS : this.everyMs)];
    this.#draw(content);
  }

  turnOff(...line) {
    [this.#answer, this.#due] = [undefined, 0];
    show(this.id, html("p", { class: "aside off" }, line));
  }

  #draw(content = this.#answer && this.view(this.#status, this.#answer)) {
    show(this.id, [
      heading(this.title, this.#answer && this.remark(this.#answer)),
      this.#trouble && note(icon("unknown"), this.#trouble, content && " What is below is old."),
      html("div", { class: this.#trouble && "stale", "data-key": "content" }, content),
    ]);
  }
}
