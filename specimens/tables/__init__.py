"""The table reader: it parses a user's CSV file, instrument export or workbook into typed columns.

`reader.read_table` runs these steps:

1. `delimited` (text) or `workbook` (xlsx, xls, ods) splits the file into a `grid` of cells, and
   `cell_types` infers the type of each cell. `formatting` makes a sheet show what its author sees.
2. `header_groups` joins a header of two rows. `layout` then finds the header row and the data rows, with
   the help of `row_classifier` and `labelled_rows`.
3. `headers` gives each column its name and unit, and `title` reads the lines above them. The result is a
   `table.Table` of `column.Column`s.

A column is parsed and validated only when a caller asks for its values, by `numbers`, `datetimes`,
`timezones`, `durations` and `units`. `creep` and `reading_columns` know the columns of creep tests.
`bad_cells` lists the cells that cannot be read, for a caller that goes on without them.

The web process must not load pandas or numpy through this package. It may import `errors`, `escaping`,
`headers`, `limits`, `numbers`, `options` and `units`.
"""
