/** The answers so far, and the questions that are still open. */
import { listAll } from "../api/request.js";
import { button, fill, h, named, panel, refill, reusing } from "../ui/dom.js";
import { icon, iconOnly } from "../ui/icons.js";
import { Outcome } from "../ui/notice.js";
import { coalesced } from "../ui/timing.js";
import { sentence } from "./wording.js";
/** @import { Question, Report } from "../api/types.js" */
/** @import { Interview } from "./interview.js" */

const SHOWN_REPORTS = 50;
const SHOWN_QUESTIONS = 12;

/**
 * @param {Report} report
 * @param {Interview} interview
 */
function reportEntry({ number, between, finding, reliability, source, actor, status }, interview) {
  const outcome = new Outcome();
  const sureness = finding !== "unknown" && `${Number((100 * reliability).toPrecision(6))}% sure`;
  const notes = [status !== "standing" && status, sureness, source ?? actor].filter(Boolean).join(" · ");
  const undo = () => outcome.attempt(() => interview.undo(number));
  return h(
    "li",
    { class: status },
    h("div", {}, h("span", {}, sentence(between, finding)), h("small", {}, notes)),
    status === "standing" && button(icon("undo"), undo, iconOnly(`Withdraw answer ${number}`)),
    outcome.element,
  );
}

/** @param {Interview} interview */
export function answerLog(interview) {
  const { session } = interview;
  const list = h("ul", {
    class: "listing log",
    "data-empty": "Answers will be listed here, whoever gives them.",
  });
  const tally = h("small");
  const outcome = new Outcome();
  const entries = reusing((/** @type {Report} */ report) => reportEntry(report, interview));
  let most = SHOWN_REPORTS;
  const showEarlier = () => {
    most += SHOWN_REPORTS;
    refresh();
  };
  const earlier = h("li", {}, button("Show earlier ones", showEarlier, { class: "link" }));
  const load = async () => {
    const skipped = Math.max(0, session.state.reports - most);
    /** @type {Report[]} */
    const reports = await listAll(`${session.address}/evidence`, session.signal, skipped);
    const standing = reports.filter(({ status }) => status === "standing").length;
    const part = `The latest ${reports.length} of ${(skipped + reports.length).toLocaleString("en")}`;
    fill(tally, skipped ? part : standing > 0 && `${standing} standing`);
    fill(list, entries(reports), skipped > 0 && earlier);
  };
  const refresh = coalesced(() => outcome.attempt(load));
  session.watch(refresh);
  return panel("Answers", tally, outcome.element, list);
}

/**
 * Loaded only while it is open, since each question's worth takes a plan of its own.
 * @param {Interview} interview
 */
export function otherQuestions(interview) {
  const list = h("div", { class: "others", "data-empty": "None is open." });
  const outcome = new Outcome();
  const element = h(
    "details",
    { class: "panel" },
    h("summary", {}, "Choose another question"),
    outcome.element,
    list,
  );
  const load = async () => {
    /** @type {{questions: Question[]}} */
    const { questions } = await interview.session.get("questions");
    const best = questions
      .slice(0, SHOWN_QUESTIONS)
      .map(({ between, worth }) => ({ between, pays: worth > 0 }));
    refill(list, best, () =>
      best.map(({ between, pays }) => {
        const words = h("span", {}, named(between[0]), " and ", named(between[1]));
        return button([words, pays && h("small", {}, "worth asking")], () => interview.pick(between), {
          class: "quiet",
        });
      }),
    );
  };
  const refresh = coalesced(async () => element.open && outcome.attempt(load));
  element.addEventListener("toggle", refresh);
  interview.session.watch(refresh);
  return element;
}
