"""Reading any table, whatever it is about: delimited text, Parquet or a data frame.

A reader takes three steps: `header.find_header`, `columns.find_columns` and `sheet.read_sheet`.
"""
