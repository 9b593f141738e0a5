/** The card that asks one question, or says why there is none. */
import { Bar } from "../ui/bar.js";
import { button, fill, h, named, panel, refill } from "../ui/dom.js";
import { counted, percent } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { Outcome } from "../ui/notice.js";
import { sentence } from "./wording.js";
/** @import { Finding, Pair, State, StopReason } from "../api/types.js" */
/** @import { Interview } from "./interview.js" */

/** @type {Finding[]} In the order of their keys. */
const FINDINGS = ["forward", "backward", "absent", "unknown"];
/** @type {[string, number][]} */
const CONFIDENCES = [
  ["A hunch", 0.7],
  ["Fairly sure", 0.9],
  ["Very sure", 0.99],
  ["Certain", 1],
];
/** @type {Record<StopReason, [string, string]>} */
const STOPS = {
  settled: ["The graph is settled", "No answer could improve the choice among the candidates."],
  not_worth_the_cost: [
    "Nothing more is worth asking",
    "Some doubt remains, but no open question is expected to remove enough of it to pay for its cost.",
  ],
  no_questions_left: [
    "No questions are left",
    "Some doubt remains, but every disputed link has been asked about. More rows can still help.",
  ],
};
const NAME_KEY = "pogd-name";

/**
 * @param {Pair} pair
 * @param {Finding} finding
 */
function answerWords(pair, finding) {
  if (finding === "absent") return ["No direct link"];
  return finding === "unknown" ? ["I don't know"] : sentence(pair, finding);
}

function confidencePicker() {
  const radios = CONFIDENCES.map(([, value]) =>
    h("input", { type: "radio", name: "confidence", value, checked: value === 0.9 }),
  );
  const labels = CONFIDENCES.map(([word, value], i) =>
    h("label", {}, radios[i], word, h("small", {}, `${100 * value}%`)),
  );
  const chosen = () => radios.findIndex((radio) => radio.checked);
  return {
    element: h(
      "fieldset",
      {},
      h("legend", {}, "How sure are you?", h("kbd", {}, "C")),
      h("div", { class: "segments" }, labels),
    ),
    read: () => CONFIDENCES[chosen()][1],
    cycle: () => (radios[(chosen() + 1) % radios.length].checked = true),
  };
}

/**
 * Closed at first: an answer counts as independent of the rows, so it should not echo them.
 * @param {Interview} interview
 */
function presentBelief(interview) {
  const rows = h("div", { class: "stack tight" });
  interview.watch(() => {
    const { dispute } = interview;
    if (!dispute) return;
    const lines = /** @type {const} */ (["forward", "backward", "absent"]).map((finding) => {
      const { track, figure } = new Bar().show(dispute[finding]);
      return h(
        "div",
        { class: "belief" },
        h("span", {}, answerWords(dispute.between, finding)),
        track,
        figure,
      );
    });
    fill(rows, lines);
  });
  return h("details", {}, h("summary", {}, "What the evidence says so far"), rows);
}

/**
 * @param {State} state
 * @param {StopReason} reason
 */
function verdict({ id, dataset, decision, posterior, pog }, reason) {
  const [title, why] = STOPS[reason];
  const facts = [
    [
      percent(posterior[decision.candidate]),
      `for the chosen graph of ${posterior.length.toLocaleString("en")}`,
    ],
    [
      `${pog.directed.length} of ${pog.directed.length + pog.undirected.length}`,
      "links have a settled direction",
    ],
  ];
  return [
    h("h3", {}, h("span", { class: "seal" }, icon("check")), title),
    h("p", { class: "muted" }, why),
    h(
      "div",
      { class: "facts" },
      ...facts.map(([figure, text]) => h("div", {}, h("strong", {}, figure), h("small", {}, text))),
    ),
    dataset &&
      h(
        "a",
        { class: "button primary", href: `#/sessions/${id}/probabilities` },
        "Read the probabilities",
        icon("forward"),
      ),
  ];
}

/**
 * @param {Record<string, () => unknown>} actions By key.
 * @param {AbortSignal} signal
 */
function listenForKeys(actions, signal) {
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    const isTyping =
      event.target instanceof Element && event.target.closest("input:not([type=radio]), select, dialog");
    // The graph at full screen hides the question.
    if (isTyping || document.fullscreenElement) return;
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    actions[event.key.toLowerCase()]?.();
  };
  addEventListener("keydown", onKey, { signal });
}

/**
 * @param {Pair} pair
 * @param {(finding: Finding) => unknown} answer
 */
function answerButtons(pair, answer) {
  return FINDINGS.map((finding, i) => {
    const content = [
      icon(finding),
      h("span", {}, answerWords(pair, finding)),
      h("kbd", { "aria-hidden": "true" }, `${i + 1}`),
    ];
    // The second click of a double click would answer the next question unseen.
    return button(content, ({ detail }) => detail < 2 && answer(finding), {
      "data-key": finding,
      "aria-keyshortcuts": i + 1,
    });
  });
}

/** @param {Interview} interview */
function outlook({ session: { state }, pair, isPicked }) {
  if (!pair || isPicked || state.next.action === "stop") return "";
  return `About ${counted(Math.max(1, Math.round(state.next.expected_questions)), "question")} to go`;
}

/** @param {Interview} interview */
export function questionCard(interview) {
  const outcome = new Outcome();
  const confidence = confidencePicker();
  const name = h("input", {
    value: localStorage.getItem(NAME_KEY) ?? "",
    placeholder: "Your name (optional)",
    "aria-label": "Your name",
  });
  name.addEventListener("keydown", ({ key }) => key === "Enter" && name.blur());
  name.addEventListener("change", () => localStorage.setItem(NAME_KEY, name.value));
  /** @param {Finding} finding */
  const answer = (finding) =>
    outcome.attempt(() =>
      interview.answer({ finding, reliability: confidence.read(), source: name.value.trim() || undefined }),
    );
  const undo = () => outcome.attempt(() => interview.undo());
  const keys = Object.fromEntries(FINDINGS.map((finding, i) => [i + 1, () => answer(finding)]));
  listenForKeys({ ...keys, c: confidence.cycle, u: undo }, interview.session.signal);

  const prompt = h("h3", { class: "prompt", "aria-live": "polite" });
  const answers = h("div", { class: "answers" });
  const asking = h("div", { class: "stack" }, prompt, confidence.element, answers, presentBelief(interview));
  const stopped = h("div", { class: "stack verdict", role: "status" });
  const undoer = button([icon("undo"), "Undo", h("kbd", { "aria-hidden": "true" }, "U")], undo, {
    class: "quiet",
  });
  const aside = h("small");

  interview.watch(() => {
    const { pair, session } = interview;
    const { next, pog, posterior, decision } = session.state;
    asking.hidden = !pair;
    stopped.hidden = Boolean(pair);
    undoer.disabled = !interview.given.length;
    refill(aside, [outlook(interview), interview.isPicked], () =>
      interview.isPicked
        ? button("Skip this one", () => interview.pick(null), { class: "link" })
        : outlook(interview),
    );
    if (pair) {
      refill(prompt, pair, () => ["How are ", named(pair[0]), " and ", named(pair[1]), " related?"]);
      refill(answers, pair, () => answerButtons(pair, answer));
    } else if (next.action === "stop") {
      refill(stopped, [next.reason, pog, percent(posterior[decision.candidate])], () =>
        verdict(session.state, next.reason),
      );
    }
  });
  return panel(
    "Question",
    aside,
    h("div", { class: "padded stack" }, asking, stopped, outcome.element),
    h("footer", {}, name, undoer),
  );
}
