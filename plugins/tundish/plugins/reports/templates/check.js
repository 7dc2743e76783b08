"use strict";
const byId = (id) => document.getElementById(id);
const { findings, totals, columns, rows } = JSON.parse(byId("data").textContent);
const PAGE = 50;
const BADGES = { error: "failed", warning: "warning", accepted: "neutral" };
const FILTERS = ["severity", "rule", "column"];
const collator = new Intl.Collator("en", { numeric: true });
const figure = (number) => number.toLocaleString("en");
let order = { part: "severity", sign: 1 };
let limit = PAGE;

// Strings are appended as text nodes, so a cell is never read as markup.
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children.filter(Boolean));
  return made;
}

function wholeRow(finding) {
  const details = element("details", "", element("summary", "", "Whole row"));
  const cell = (text, at) => {
    const marked = [finding.column, finding.blame].includes(columns[at]);
    const value = element("dd", "", marked ? element("mark", "", text || "blank") : text || "–");
    return element("div", "", element("dt", "", columns[at]), value);
  };
  const fill = () => details.append(element("dl", "cells", ...rows[finding.row].map(cell)));
  details.addEventListener("toggle", fill, { once: true });
  return details;
}

function line(finding) {
  const { row, line, key, file, severity, column, value, blame, suggestion, votes } = finding;
  const aside = (text, className = "") => text && element("div", className, text);
  const cells = [
    [figure(row), aside(key), aside(file), aside(line && `line ${figure(line)}`)],
    [element("span", `badge ${BADGES[severity]}`, severity)],
    [column],
    [column && element("mark", "", value || "blank")],
    [
      finding.message,
      aside(suggestion && `Perhaps ${suggestion}`, "suggestion"),
      aside(blame && blame !== column && `Look at ${blame}`),
      aside(votes?.length && `Picked by ${votes.join(", ")}`),
      rows[row] && wholeRow(finding),
    ],
    [finding.rule],
  ];
  return element("tr", "", ...cells.map((parts) => element("td", "", ...parts)));
}

function compare(first, second) {
  const [a, b] = [first, second].map((finding) => finding[order.part] ?? "");
  if (order.part === "severity") return Object.keys(BADGES).indexOf(a) - Object.keys(BADGES).indexOf(b);
  const [x, y] = [a, b].map(parseFloat);
  return isNaN(x) - isNaN(y) || x - y || collator.compare(a, b);
}

function draw() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const matches = findings
    .filter((finding) => FILTERS.every((part) => ["", finding[part]].includes(byId(part).value)))
    .filter((finding) => {
      const text = [...Object.values(finding), ...(rows[finding.row] ?? [])].join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    })
    .sort((a, b) => order.sign * compare(a, b) || a.row - b.row);
  const shown = matches.slice(0, limit);
  byId("list").replaceChildren(...shown.map(line));
  byId("more").hidden = shown.length === matches.length;
  byId("shown").textContent = matches.length
    ? `Showing ${figure(shown.length)} of ${figure(matches.length)}.`
    : "No finding on this page matches.";
}

function restart() {
  limit = PAGE;
  draw();
}

for (const part of FILTERS) {
  const choices = new Set(findings.map((finding) => finding[part]).filter(Boolean));
  for (const choice of [...choices].sort(collator.compare)) {
    const label = part === "rule" && totals[choice] ? `${choice} (${figure(totals[choice])})` : choice;
    byId(part).add(new Option(label, choice));
  }
  byId(part).onchange = restart;
}
byId("search").oninput = restart;
byId("more").onclick = () => {
  limit += 4 * PAGE;
  draw();
};
for (const button of document.querySelectorAll("[data-sort]")) {
  button.onclick = () => {
    const heading = button.parentElement;
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    document.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    order = { part: button.dataset.sort, sign };
    restart();
  };
}
for (const link of document.querySelectorAll("[data-rule]")) {
  link.onclick = () => {
    for (const id of [...FILTERS, "search"]) byId(id).value = "";
    byId("rule").value = link.dataset.rule;
    restart();
  };
}
draw();
