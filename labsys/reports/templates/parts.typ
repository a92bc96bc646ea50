// What all layouts share. Every word of a report's own arrives as a JSON string, never as markup.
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
  width: 100%, inset: (x: 10pt, y: 0.76em), fill: colour.lighten(93%), stroke: (left: 2.5pt + colour),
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
  columns: columns, inset: (x: 5pt, y: 0.5em), stroke: (_, _) => (bottom: 0.4pt + hairline),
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
#let figures(data) = context {
  let widths = column-widths((data.header, ..data.rows), text-width)
  let cells(row) = row.zip(widths).map((((words, _), width)) => [#breakable(words, width - cell-padding)])
  ruled(
    widths, data.header.map(array.first), data.rows.map(cells).flatten(),
    align: data.header.map(((_, numeric)) => if numeric { right } else { left }),
  )
}
#let signature(label, signed) = {
  text(0.86em, grey, label)
  linebreak()
  if signed == none { text(red, weight: "bold")[Not approved] } else {
    let room = text-width / 2 - 8pt
    strong(context breakable(signed.by, room))
    if signed.title != "" { ", " + context breakable(signed.title, room) }
    linebreak()
    signed.on
  }
}
#let signatures(approval) = grid(
  columns: (1fr, 1fr), column-gutter: 16pt, inset: (top: 0.67em), stroke: (top: 0.6pt + navy),
  signature("Drawn up by", report.drawn_up), signature(approval, report.approved),
)
// The lab's own. A report that was drawn up before the lab gave these has none of them.
#let of-lab(key) = report.lab.at(key, default: "")
#let standing-text = if of-lab("text") != "" { block(fitted(of-lab("text"))) }
#let letterhead = {
  let logo = if report.logo != none {
    let picture = image.with(bytes(report.logo), format: "png", alt: "The lab's logo")
    context if measure(picture(height: 15mm)).width > 45mm { picture(width: 45mm) } else { picture(height: 15mm) }
  }
  let name = {
    block(text(1.5em, navy, weight: "bold", fitted(report.lab.name)))
    if of-lab("accreditation") != "" { block(above: 0.7em, text(0.9em, fitted(of-lab("accreditation")))) }
  }
  let address = (report.lab.address, of-lab("email")).filter(one => one != "").join("\n")
  grid(
    columns: (auto, 3fr, 2fr), column-gutter: (if logo == none { 0pt } else { 12pt }, 16pt), align: horizon,
    logo, name, if address != none { align(right, text(0.86em, grey, fitted(address))) },
  )
  block(above: 0.8em, line(length: 100%, stroke: 1.5pt + navy))
}
#let sheet(margin: (top: 24mm, bottom: 22mm), body) = {
  set document(title: report.heading + " " + report.name, author: report.lab.name, description: report.title)
  set text(font: "Libertinus Serif", size: 10.5pt, lang: "en", ligatures: false, number-width: "tabular")
  set page(
    paper: "a4",
    margin: (x: 20mm, ..margin),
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
  body
}
