// The layout of a test report. Every word of a report's own arrives as a JSON string, never as markup.
#let report = json(bytes(sys.inputs.report))
#let (navy, grey, hairline, tint) = (rgb("17364d"), rgb("566372"), rgb("c9d1da"), rgb("f1f4f7"))
#let (amber, red) = (rgb("7a4700"), rgb("9f1d1d"))
#let (text-width, notice-width, cell-padding, widest-unbroken) = (170mm, 170mm - 20pt, 10pt, 45mm)
#let is-draft = report.approved == none

#let stamp(colour, words) = box(
  stroke: 0.6pt + colour, inset: (x: 4pt, y: 2.5pt), radius: 2pt, baseline: 2.5pt,
  text(7.5pt, colour, weight: "bold", tracking: 0.04em, upper(words)),
)
#let stamps = {
  if report.simulated != "" { stamp(amber, "Simulated data") }
  if is-draft { h(4pt) + stamp(red, "Draft, not approved") }
}
// A word that is wider than its room would run into what stands beside it. So it may break after
// punctuation and, failing that, anywhere. It needs a context.
#let breakable(words, room) = {
  let fits(piece) = measure(piece).width <= room + 0.01pt
  if fits(words) { return words }
  for (index, line) in words.split("\n").enumerate() {
    if index > 0 { linebreak() }
    line.split(" ").map(word => if fits(word) { word } else {
      for piece in word.matches(regex("[^-_/.]*[-_/.]*")).map(found => found.text) {
        if fits(piece) { box(piece) } else { piece.clusters().map(box).join() }
      }
    }).join(" ")
  }
}
#let fitted(words) = layout(room => breakable(words, room.width))
#let notice(colour, title, body, size: 1em) = block(
  width: 100%, inset: (x: 10pt, y: 8pt), fill: colour.lighten(93%), stroke: (left: 2.5pt + colour),
  breakable: false, text(size, colour, weight: "bold", context breakable(title, notice-width)) + linebreak()
    + context breakable(body, notice-width),
)
#let facts(pairs) = if pairs.len() > 0 {
  grid(
    columns: (44mm, 1fr), column-gutter: 10pt, row-gutter: 6.5pt,
    ..pairs.map(((label, value)) => (text(grey, fitted(label)), fitted(value))).flatten(),
  )
}
#let ruled(columns, header, cells, ..options) = table(
  columns: columns, inset: (x: 5pt, y: 4.5pt), stroke: (_, _) => (bottom: 0.4pt + hairline),
  fill: (_, row) => if row == 0 { tint }, ..options,
  table.header(..header.map(words => table.cell(align: bottom, text(navy, weight: "bold", fitted(words))))),
  ..cells,
)
#let caption(kind, words) = {
  counter(kind).step()
  text(9pt, context strong[#kind #counter(kind).display().] + h(4pt) + context breakable(words, text-width))
}
// As a browser shares out a table's width: each column gets its longest word, then what it needs to stay on one
// line. What is still left goes to a last column of prose, or else to all.
#let column-widths(rows, room) = {
  let columns = array.zip(..rows).map(cells => cells.map(array.first).dedup())
  let widest(texts) = calc.max(..texts.map(words => measure(strong(words)).width)) + cell-padding
  let most = columns.map(widest)
  let spare = room - most.sum()
  if spare >= 0pt {
    if columns.last().slice(1).any(words => words.len() > 30) { return (..most.slice(0, -1), most.last() + spare) }
    return most.map(width => width + spare / most.len())
  }
  let unbroken(words) = if words.len() > 12 { words.split(" ") } else { words } // "10 years" stays together.
  let least = columns.map(texts => calc.min(widest(texts.map(unbroken).flatten()), widest-unbroken))
  // Too many long words: the widest columns give way first, so that figures stay whole.
  while least.sum() > room {
    let cap = calc.max(..least) - 2pt
    least = least.map(width => calc.min(width, cap))
  }
  let wants = most.zip(least).map(((high, low)) => calc.min(high - low, room / 2))
  least.zip(wants).map(((low, want)) => low + (room - least.sum()) * (want / wants.sum()))
}
#let data-table(data) = block(above: 12pt, breakable: data.rows.len() > 12, {
  block(sticky: true, below: 5pt, caption("Table", data.caption))
  set text(if data.header.len() > 7 { 8pt } else { 9pt })
  context {
    let widths = column-widths((data.header, ..data.rows), text-width)
    let cells(row) = row.zip(widths).map((((words, _), width)) => [#breakable(words, width - cell-padding)])
    ruled(
      widths, data.header.map(array.first), data.rows.map(cells).flatten(),
      align: data.header.map(((_, numeric)) => if numeric { right } else { left }),
    )
  }
})
#let titled(words) = context breakable(words, text-width - 15mm)
#let section(part, level) = {
  let is-opinion = part.opinion != ""
  heading(level: level, titled(part.title) + if is-opinion { h(8pt) + stamp(amber, "Opinion") })
  if is-opinion { block(sticky: true, notice(amber, "An opinion, not a test result", part.opinion)) }
  if part.verdict != none { notice(navy, part.verdict.outcome, "Rule: " + part.verdict.rule, size: 11.5pt) }
  facts(part.facts)
  for data in part.tables { data-table(data) }
  for chart in part.charts {
    block(above: 12pt, breakable: false, {
      image(bytes(chart.svg), format: "svg", width: 100%, alt: chart.caption)
      v(-6pt)
      caption("Figure", if is-opinion { "Opinion. " } + chart.caption)
    })
  }
  if part.notes.len() == 1 { fitted(part.notes.first()) } else { list(spacing: 7pt, ..part.notes.map(fitted)) }
}
#let signature(title, signed) = {
  text(9pt, grey, title)
  linebreak()
  if signed == none { text(red, weight: "bold")[Not approved] } else [#strong(context breakable(signed.by, text-width / 2 - 8pt)) \ #signed.on]
}

#set document(title: report.heading + " " + report.name, author: report.lab.name, description: report.title)
#set text(font: "Libertinus Serif", size: 10.5pt, lang: "en", ligatures: false, number-width: "tabular")
#set heading(numbering: "1.1")
#show heading: set text(navy)
#show heading.where(level: 1): set text(14pt)
#show heading.where(level: 1): it => block(
  width: 100%, above: 22pt, below: 10pt, inset: (bottom: 5pt), stroke: (bottom: 0.8pt + navy), sticky: true, it,
)
#show heading.where(level: 2): set text(11.5pt)
#show heading.where(level: 2): set block(above: 16pt, below: 9pt)
#set page(
  paper: "a4",
  margin: (x: 20mm, top: 24mm, bottom: 22mm),
  header: context if here().page() > 1 {
    set text(9pt, grey)
    grid(columns: (1fr, auto), column-gutter: 12pt, align: bottom, fitted(report.lab.name), stamps)
  },
  footer: context {
    set text(9pt, grey)
    line(length: 100%, stroke: 0.4pt + hairline)
    v(-5pt)
    [#report.heading #report.name #h(1fr) Page #here().page() of #counter(page).final().first()]
  },
  foreground: if is-draft { rotate(-50deg, text(120pt, red.transparentize(92%), weight: "bold")[DRAFT]) },
)

#grid(
  columns: (3fr, 2fr), column-gutter: 16pt,
  text(16pt, navy, weight: "bold", fitted(report.lab.name)), align(right, text(9pt, grey, fitted(report.lab.address))),
)
#line(length: 100%, stroke: 1.5pt + navy)
#v(14pt)
#text(26pt, navy, weight: "bold", report.heading) #h(1fr) #stamps
#v(-8pt)
#text(15pt, navy)[No. #report.name]
#v(-4pt)
#text(13pt, fitted(report.title))
#v(8pt)

#if report.replaces != "" { notice(navy, "Revised report", report.replaces) }
#if report.simulated != "" { notice(amber, "Simulated data", report.simulated) }
#facts(report.facts)

#if report.verdicts.len() > 0 {
  heading(numbering: none)[Summary of results]
  set text(9.5pt)
  ruled(
    (1.1fr, 1fr, 1.3fr, 2.6fr), ("Tested", "Test", "Result", "Rule"),
    report.verdicts.map(one => (fitted(one.set), fitted(one.test), strong(fitted(one.outcome)), fitted(one.rule))).flatten(),
  )
}

#block(above: 22pt, breakable: false, {
  grid(
    columns: (1fr, 1fr), column-gutter: 16pt, inset: (top: 7pt), stroke: (top: 0.6pt + navy),
    signature("Drawn up by", report.drawn_up), signature("Approved by", report.approved),
  )
  v(6pt)
  text(9pt, grey)[
    The results relate only to the specimens tested, and to the records as they stood when this report was
    drawn up. It is approved electronically and bears no signature. It may be reproduced only in full.
  ]
})

#pagebreak()
#for chapter in report.chapters {
  heading(titled(chapter.title) + if chapter.simulated { h(8pt) + stamp(amber, "Simulated data") })
  for part in chapter.sections { section(part, 2) }
}
#for part in report.closing { section(part, 1) }

#v(14pt)
#align(center, text(grey)[— End of report —])
