"""The table reader: it parses a user's CSV file, instrument export or workbook into typed columns.

`reader.read_table` runs these steps:

1. `delimited` (text) or `workbook` (xlsx, xls, ods) splits the file into a `grid` of cells, and
   `cell_types` infers the type of each cell.
2. `layout` finds the header row and the data rows, with the help of `row_classifier`.
3. `headers` gives each column its name and unit. The result is a `table.Table` of `column.Column`s.

A column is parsed and validated only when a caller asks for its values, by `numbers`, `datetimes`,
`timezones`, `durations` and `units`. `creep` and `reading_columns` know the columns of creep tests.

The web process must not load pandas or numpy through this package. It may import `errors`, `escaping`,
`headers`, `limits`, `numbers`, `options` and `units`.
"""
