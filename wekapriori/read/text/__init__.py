"""Text and workbooks: `chunks` of lines become `fields`, and a table's fields become `cells`."""
