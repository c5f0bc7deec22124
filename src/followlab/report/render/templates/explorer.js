"use strict";
// Names reach the page only as text nodes, or escaped for plotly, which reads tags in any label.
function explore({ models, events }) {
  const [ranking, chooser, previous, next, list, plot] = ["ranking", "event", "previous", "next", "models", "event-plot"]
    .map((id) => document.getElementById(id));
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const escaped = (text) => make("span", { textContent: text }).innerHTML;
  const SHOWN_AT_FIRST = 3;

  const rows = models.map((model, number) => {
    const box = make("input", { type: "checkbox", checked: number < SHOWN_AT_FIRST, onchange: draw });
    const swatch = make("i", { className: "swatch", style: `background: ${model.colour}` });
    const score = make("output");
    list.appendChild(make("label")).append(box, swatch, model.label, score);
    ranking.add(new Option(model.label, number));
    return { box, score };
  });

  function rank() {
    const run = (event) => events[event].runs[ranking.value];
    const error = (event) => run(event).mse_gap ?? Infinity;
    const order = [...events.keys()].sort((a, b) => run(b).crashed - run(a).crashed || error(b) - error(a));
    chooser.replaceChildren(...order.map((event, place) => new Option(`${place + 1}. ${events[event].name}`, event)));
    rows[ranking.value].box.checked = true;
    draw();
  }

  function draw() {
    const event = events[chooser.value];
    const line = (name, y, yaxis, stroke, showlegend = false) =>
      ({ name: escaped(name), x: event.time, y, yaxis, mode: "lines", line: stroke, showlegend });
    const recorded = { color: content.font.color, width: 3 };
    const traces = [
      line("Recorded follower", event.recorded_gap, "y", recorded, true),
      line("Leader", event.leader_speed, "y2", { ...recorded, width: 1.2, dash: "dot" }, true),
      line("Recorded follower", event.recorded_speed, "y2", recorded),
    ];
    event.runs.forEach((run, number) => {
      const { label, colour } = models[number];
      const { box, score } = rows[number];
      score.value = `${run.crashed ? "crash, " : ""}${run.rmspe_gap?.toFixed(3) ?? "–"}`;
      score.className = run.crashed ? "crashed" : "";
      const stroke = { color: colour, width: 1.8 };
      if (box.checked) traces.push(line(label, run.gap, "y", stroke, true), line(label, run.speed, "y2", stroke));
    });
    const axis = (text, more) => ({ ...content.axis, title: { text }, ...more });
    const layout = {
      title: { text: escaped(`${event.name}; ${plot.dataset.label}`), x: 0.005, y: 0.98, font: { size: 12 } },
      font: content.font,
      margin: { l: 60, r: 10, t: 60, b: 45 },
      legend: { orientation: "h", y: 1.01, yanchor: "bottom", itemclick: false, itemdoubleclick: false },
      hovermode: "x",
      xaxis: axis("Time, s", { anchor: "y2" }),
      yaxis: axis("Gap, m", { domain: [0.5, 1], rangemode: "tozero" }),
      yaxis2: axis("Speed, m/s", { domain: [0, 0.44] }),
    };
    Plotly.react(plot, traces, layout, plotConfig);
    previous.disabled = chooser.selectedIndex === 0;
    next.disabled = chooser.selectedIndex === events.length - 1;
  }

  const step = (by) => () => {
    chooser.selectedIndex += by;
    draw();
  };
  ranking.onchange = rank;
  chooser.onchange = draw;
  previous.onclick = step(-1);
  next.onclick = step(1);
  rank();
}
if (content.explorer) explore(content.explorer);
