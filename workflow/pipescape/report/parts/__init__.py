"""What the report shows. Every module in this folder is found, so a new part is one new file.

A part is a function under one of the decorators of `pipescape.report.registry`:

    @figure(Section.RUGGEDNESS, 10, "Title", "How to read it.")    returns a matplotlib Figure
    @table(Section.FITNESS, 20, "Title", "How to read it.")        returns a DataFrame
    @finding(30, "Topic")                                          returns sentences

Its first parameter is the study's `Results`. Each further parameter is named after a file of
results/tables, and receives that table. The part is left out if one of them is missing or empty,
or if it returns None. A finding is called for each dataset and space, with their rows alone.
A figure's files are named after its function. Return plain text: the page escapes it.

`autocorrelation.py` is a figure to copy, `sizes.py` a table, and `findings.py` has findings.
`pipescape.report.theme` has the panels, colours and legends that the figures share,
and `pipescape.report.boxes` their box plots.
"""
