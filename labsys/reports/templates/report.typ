// The layout of a long report.
#import "parts.typ": *

#let data-table(data) = block(above: 12pt, breakable: data.rows.len() > 12, {
  block(sticky: true, below: 5pt, caption("Table", data.caption))
  set text(if data.header.len() > 7 { 8pt } else { 9pt })
  figures(data)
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

#show: sheet
#set heading(numbering: "1.1")
#show heading: set text(navy)
#show heading.where(level: 1): set text(14pt)
#show heading.where(level: 1): it => block(
  width: 100%, above: 22pt, below: 10pt, inset: (bottom: 5pt), stroke: (bottom: 0.8pt + navy), sticky: true, it,
)
#show heading.where(level: 2): set text(11.5pt)
#show heading.where(level: 2): set block(above: 16pt, below: 9pt)

#letterhead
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

#let headlines = report.at("headlines", default: ())
#if headlines.len() + report.verdicts.len() > 0 { heading(numbering: none)[Summary of results] }
#if headlines.len() > 0 {
  set text(9.5pt)
  let named(one) = if one.chapter == "" { one.label } else { one.chapter + ": " + one.label }
  ruled(
    (3fr, 1fr, 2.2fr), ("Measured", "Value", "Basis"),
    headlines.map(one => (fitted(named(one)), strong(fitted(one.value)), fitted(one.note))).flatten(),
  )
}
#if report.verdicts.len() > 0 {
  set text(9.5pt)
  ruled(
    (1.1fr, 1fr, 1.3fr, 2.6fr), ("Tested", "Test", "Result", "Rule"),
    report.verdicts.map(one => (fitted(one.set), fitted(one.test), strong(fitted(one.outcome)), fitted(one.rule))).flatten(),
  )
}

#block(above: 22pt, breakable: false, {
  signatures("Approved by")
  v(6pt)
  text(9pt, grey)[
    The results relate only to the specimens tested, and to the records as they stood when this report was
    drawn up. It is approved electronically and bears no signature. It may be reproduced only in full.
    #standing-text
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
