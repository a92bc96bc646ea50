// The layout of a sample's certificate. It takes the largest type in which all fits one page.
#import "parts.typ": *

#let margin = (top: 16mm, bottom: 20mm)
#let sections = report.chapters.first().sections
#let (instruments, remarks) = report.closing

#let title(words) = block(above: 1.5em, below: 0.7em, sticky: true, text(1.1em, navy, weight: "bold", fitted(words)))
#let pairs(facts, label-width) = grid(
  columns: (label-width, 1fr), column-gutter: 0.6em, row-gutter: 0.62em,
  ..facts.map(((label, value)) => (text(grey, fitted(label)), fitted(value))).flatten(),
)
// The left half takes facts until it has half of the lines.
#let two-columns(facts, label-width) = {
  let lines = facts.map(((_, value)) => value.split("\n").map(line => calc.ceil(line.len() / 36)).sum())
  let half = range(facts.len() + 1).find(count => 2 * lines.slice(0, count).sum(default: 0) >= lines.sum())
  grid(columns: (1fr, 1fr), column-gutter: 14pt, ..(facts.slice(0, half), facts.slice(half)).map(part => pairs(part, label-width)))
}
#let headline(one) = {
  text(0.9em, grey, fitted(one.label))
  block(above: 0.7em, below: 0.7em, text(2em, navy, weight: "bold", fitted(one.value)))
  text(0.9em, grey, fitted(one.note))
}
// Each result on one line, in type that is small enough for that. The last column is the main result.
#let results(data) = context {
  let columns = array.zip(data.header, ..data.rows).map(((head, ..cells)) => head.first().split(" ") + cells.map(array.first))
  let widths = columns.map(texts => calc.max(..texts.map(words => measure(strong(words)).width)))
  let room = text-width - columns.len() * 9pt
  let scale = calc.min(0.9, room / widths.sum())
  if scale * text.size < 6.5pt { return text(0.8em, figures(data)) }
  set text(scale * 1em)
  show table.cell.where(x: columns.len() - 1): strong
  ruled(
    widths.map(width => 9pt + room * (width / widths.sum())), data.header.map(array.first),
    data.rows.map(row => row.map(array.first)).flatten(), inset: (x: 4pt, y: 0.5em),
    align: data.header.map(((_, numeric)) => if numeric { right } else { left }),
  )
}
#let equipment = instruments.tables.map(table => table.rows).sum(default: ()).map(row => {
  let (code, name, calibrated, until, certificate) = row.map(array.first)
  let known = (("last calibration: ", calibrated), ("valid until ", until), ("certificate ", certificate))
  (code + ", " + name, ..known.filter(pair => pair.last() != "–").map(array.join)).join("; ")
})

#let certificate = {
  letterhead
  block(above: 1.6em, grid(
    columns: (auto, 1fr), align: (bottom, bottom + right), column-gutter: 12pt, row-gutter: 0.8em,
    text(2.1em, navy, weight: "bold", if report.interim { "Interim " + lower(report.heading) } else { report.heading }),
    text(1.35em, navy)[No. #report.name],
  ))
  block(above: 0.9em, grid(columns: (1fr, auto), column-gutter: 12pt, text(1.2em, fitted(report.title)), stamps))
  if report.headlines.len() > 0 {
    grid(
      columns: (1fr,) * calc.min(report.headlines.len(), 3), gutter: 6pt, fill: (x, y) => if 3 * y + x < report.headlines.len() { tint },
      inset: (x: 10pt, y: 0.85em), ..report.headlines.map(headline),
    )
  }
  for part in sections.filter(part => part.verdict != none) {
    let (outcome, rule) = part.verdict
    let colour = if outcome == "Fails" { red } else if outcome.starts-with("Conditional") { amber } else { navy }
    block(above: 6pt, notice(colour, part.title + ": " + outcome, rule, size: 1.15em))
  }
  if report.interim { block[Further tests are planned. A later revision of this certificate will give all results, and replace it.] }
  if report.replaces != "" { block(fitted(report.replaces.replace("\n", " "))) }
  if report.simulated != "" { block(text(amber, weight: "bold", fitted(report.simulated))) }

  title("Client and sample")
  two-columns(report.facts, 7.4em)
  for part in sections {
    title(part.title)
    for data in part.tables { block(above: 0.7em, results(data)) }
    if part.facts.len() > 0 { block(above: 0.9em, two-columns(part.facts, 9.6em)) }
  }
  if equipment.len() > 0 { block(above: 0.62em, pairs((("Equipment", equipment.join("\n")),), 9.6em)) }
  title(remarks.title)
  if remarks.notes.len() == 1 { fitted(remarks.notes.first()) } else { list(spacing: 0.62em, ..remarks.notes.map(fitted)) }
}
#let closing = block(above: 1.8em, breakable: false, {
  signatures("Approved and issued by")
  text(0.84em, grey)[
    † As stated by the client, or by whoever took the sample; this can affect the validity of the results. The results
    relate only to the specimens tested, as received. The tests were made at the laboratory named above, unless stated
    otherwise. This certificate is approved electronically and bears no signature. It may be reproduced only in full.
    #standing-text
  ]
  block(above: 0.9em, width: 100%, align(center, text(0.84em, grey)[— End of certificate —]))
})

#show: sheet.with(margin: margin)
#set par(spacing: 1em, leading: 0.55em)
#context {
  let room = 297mm - margin.top - margin.bottom - 2mm
  let fits(size) = measure(block(width: text-width, text(size, certificate + closing))).height <= room
  // Nothing is ever cut. What does not fit in the smallest type goes on to a second page, in an easier one.
  let size = (10pt, 9.5pt, 9pt, 8.5pt, 8pt, 7.5pt, 7pt).find(fits)
  text(if size == none { 9pt } else { size }, certificate + v(1fr) + closing)
}
