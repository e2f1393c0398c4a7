import { moveWithin, shifted } from "../geometry/plane.js";
import { t } from "../../lib/i18n.js";
import { Store } from "../../lib/store.js";
import { toolFor } from "../tools/tools.js";
import { toast } from "../../ui/toast.js";
import { Viewer } from "../viewer/viewer.js";
import { Drafts } from "./drafts.js";
import { History } from "./history.js";
import { marksOf, MAX_MARKS, reshaped, workOf } from "./marks.js";

/**
 * @typedef {import("./marks.js").Mark} Mark
 * @typedef {import("../work/types.js").Work} Work
 * @typedef {{marks: Mark[], attributes: string[], leftOut: string[]}} State `leftOut` names conflicts.
 * @typedef {{marks?: Mark[], path?: number[][], closed?: boolean}} Sketch A gesture that is under way.
 */

/** One person's marks on one image, and everything that can be done to them. */
export class Editor extends Store {
  /** @type {Set<number>} */
  selection = new Set();
  /** @type {Set<string>} */
  hiddenClasses = new Set();
  /** @type {Sketch | null} */
  sketch = null;
  /** @type {"" | "drawing" | "asking"} Of a box round a zone that the model missed. */
  zoneSearch = "";
  /** @type {number | undefined} How many of the round's answers an adjudicator has been shown. */
  answersSeen;

  /**
   * @param {import("../work/types.js").ScreenProps} props
   * @param {Work} start What to begin with, unless there is a draft.
   */
  constructor({ project, seat, picture, drafts }, start) {
    super();
    this.project = project;
    this.seat = seat;
    this.tool = toolFor(project);
    this.classes = project.classes.filter((entry) => !entry.retired);
    this.activeClass = this.classes[0].key;
    this.drafts = drafts === undefined ? new Drafts(seat) : drafts;
    const work = this.drafts?.restored ?? start;
    this.history = new History(this.#stateOf(work));
    this.edits = work.edits ?? 0;
    this.editedAt = work.edited_at;
    this.answersSeen = work.answers_seen ?? seat.task.review?.candidates.length;
    seat.activeSeconds = work.active_seconds ?? 0;
    this.viewer = new Viewer(picture, seat.task.image.region, Object.values(work.shapes).flat());
  }

  get state() {
    return this.history.present;
  }

  get marks() {
    return this.sketch?.marks ?? this.state.marks;
  }

  get visible() {
    return this.hiddenClasses.size
      ? this.marks.filter((mark) => !this.hiddenClasses.has(mark.key))
      : this.marks;
  }

  /** What cannot be seen cannot be changed. */
  get selected() {
    if (this.viewer.marksHidden) return [];
    return this.visible.filter((mark) => this.selection.has(mark.id));
  }

  /** The least sure first. */
  get doubtful() {
    return this.visible
      .filter((mark) => (mark.score ?? 1) < this.tool.sureScore)
      .sort((a, b) => Number(a.score) - Number(b.score));
  }

  /** @returns {Work} */
  get work() {
    const { marks, attributes, leftOut } = this.state;
    const effort = { edits: this.edits, active_seconds: this.seat.activeSeconds };
    const context = { edited_at: this.editedAt, answers_seen: this.answersSeen };
    return { ...workOf(marks), attributes, left_out: leftOut, ...effort, ...context };
  }

  /**
   * One gesture's change: one step to undo.
   * @param {Partial<State>} changes
   */
  commit(changes, continues = false) {
    if (this.seat.busy) return this.set({ sketch: null });
    this.history.push({ ...this.state, ...changes }, continues);
    if (!continues) this.edits++;
    this.#edited();
  }

  undo() {
    if (!this.seat.busy && this.history.undo()) this.#edited();
  }

  redo() {
    if (!this.seat.busy && this.history.redo()) this.#edited();
  }

  /** @param {Mark[]} marks */
  select(marks) {
    this.set({ selection: new Set(marks.map((mark) => mark.id)), sketch: null });
  }

  /** @param {Mark[]} marks */
  add(marks) {
    if (this.state.marks.length + marks.length > MAX_MARKS) {
      this.select([]);
      return toast(t("An image holds at most {most} marks.", { most: MAX_MARKS }), "warn");
    }
    this.hiddenClasses.delete(this.activeClass);
    this.viewer.set({ marksHidden: false });
    this.commit({ marks: [...this.state.marks, ...marks] });
    this.select(marks.length === 1 ? marks : []);
  }

  remove(marks = this.selected) {
    if (marks.length) this.commit({ marks: this.state.marks.filter((mark) => !marks.includes(mark)) });
  }

  /**
   * All the marks, with a change made to those that are selected.
   * @param {(mark: Mark) => Mark} change
   */
  withSelected(change) {
    const chosen = new Set(this.selected.map((mark) => mark.id));
    return this.state.marks.map((mark) => (chosen.has(mark.id) ? change(mark) : mark));
  }

  /** @param {number[]} by */
  withSelectedMoved(by) {
    const shapes = this.state.marks.filter((mark) => this.selection.has(mark.id)).map((mark) => mark.shape);
    const step = moveWithin(shapes, by, this.viewer.frame);
    return this.withSelected((mark) => reshaped(mark, shifted(mark.shape, step)));
  }

  /** @param {(key: string) => string} classFor */
  reclassify(classFor) {
    if (!this.selected.length) return;
    this.commit({
      marks: this.withSelected((mark) => ({ ...mark, key: classFor(mark.key), score: undefined })),
    });
  }

  /** @param {string} key */
  toggleClass(key) {
    if (!this.hiddenClasses.delete(key)) this.hiddenClasses.add(key);
    this.select(this.selected);
  }

  toggleMarks() {
    this.viewer.set({ marksHidden: !this.viewer.marksHidden });
    this.changed();
  }

  /** @param {import("../../lib/types.js").Attribute} attribute */
  toggleAttribute({ key, excludes }) {
    const chosen = this.state.attributes;
    const attributes = this.project.attributes
      .filter((other) =>
        other.key === key
          ? !chosen.includes(key)
          : chosen.includes(other.key) && !excludes.includes(other.key),
      )
      .map((other) => other.key);
    this.commit({ attributes });
  }

  /**
   * After another tab has saved a draft: go on with its work, or with ours. Undo brings ours back.
   * @param {Work | null} theirs
   */
  settleRival(theirs) {
    if (theirs) this.replace(theirs);
    this.drafts?.settle(this.work);
  }

  /** @param {Work} work */
  replace(work) {
    this.commit(this.#stateOf(work));
  }

  /** @param {number} count */
  sawAnswers(count) {
    this.set({ answersSeen: count });
    this.drafts?.keep(this.work);
  }

  submit() {
    const { work } = this;
    // Saving first finds out whether another tab holds newer work that this answer would bury.
    return this.seat.finish("answer", work, () => {
      this.drafts?.keep(work);
      // If the reply to this very answer was lost, sending it again succeeds.
      return this.saveDraft().catch((error) => {
        if (error.code !== "already_answered") throw error;
      });
    });
  }

  async saveDraft() {
    if (this.drafts instanceof Drafts) await this.drafts.save();
  }

  /**
   * @param {Work} work
   * @returns {State}
   */
  #stateOf(work) {
    const marks = marksOf(work, this.seat.task.prelabel);
    return { marks, attributes: work.attributes ?? [], leftOut: work.left_out ?? [] };
  }

  #edited() {
    this.set({ sketch: null, editedAt: new Date().toISOString() });
    this.drafts?.keep(this.work);
  }
}
